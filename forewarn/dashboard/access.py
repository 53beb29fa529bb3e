"""Who may come in. These wrap the whole application, so no route can be left out."""

import getpass
import hmac
from abc import ABC, abstractmethod
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

AUTHOR = "forewarn.author"
"""The key of the WSGI environment that names the person. No header can set it."""
SECRET_HEADER, USER_HEADER = "X-Forewarn-Secret", "X-Forewarn-User"


class Gate(ABC):
    refusal: str

    def __init__(self, app: WSGIApplication, secret: str) -> None:
        self.app, self.secret = app, secret

    @abstractmethod
    def author(self, request: Request) -> str | None:
        """Who is asking, or None if they may not."""

    def knows(self, offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").encode(errors="replace"), self.secret.encode())

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        author = self.author(request)
        # A browser sends cookies on behalf of other pages too, those on other ports included.
        foreign = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        if not author or (foreign and request.method != "GET"):
            return Response(self.refusal, 403)(environ, start)
        return self.app(environ | {AUTHOR: author}, start)


class TokenGate(Gate):
    """For one person on their own machine. The token in the address is swapped for a cookie."""

    refusal = "Open the whole address that `forewarn dashboard` printed. Each start has a new one."

    def author(self, request: Request) -> str | None:
        return _account() if self.knows(request.cookies.get(_cookie(request))) else None

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        if not self.knows(request.args.get("token")):
            return super().__call__(environ, start)
        welcome = redirect("/", 303)
        welcome.set_cookie(_cookie(request), self.secret, httponly=True, samesite="Lax")
        return welcome(environ, start)


class ProxyGate(Gate):
    """For a team. The proxy's word for who signed in counts only along with its secret."""

    refusal = "Sign in through your institution's address for this dashboard."

    def author(self, request: Request) -> str | None:
        if not self.knows(request.headers.get(SECRET_HEADER)):
            return None
        # WSGI reads headers as Latin-1, and proxies send names in UTF-8.
        return request.headers.get(USER_HEADER, "").encode("latin-1").decode(errors="replace")


def _cookie(request: Request) -> str:
    """Cookies ignore ports, so the name keeps two dashboards on one machine apart."""
    return f"forewarn-{request.environ['SERVER_PORT']}"


def _account() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        return "local user"
