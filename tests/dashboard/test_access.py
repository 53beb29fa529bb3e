import re

import pytest
from werkzeug.test import Client

from forewarn.dashboard import students_page
from forewarn.dashboard.access import SECRET_HEADER, USER_HEADER, TokenGate
from forewarn.dashboard.app import create_app
from forewarn.dashboard.results import Latest
from forewarn.dashboard.wsgi import behind_proxy
from forewarn.errors import InputError
from forewarn.study.notes import Notes

TOKEN = "t" * 40


def call(client, outputs, inputs, state=(), **options):
    """Calls back as a browser does. Each part is (id, property) or (id, property, value)."""

    def named(parts):
        return [dict(zip(("id", "property", "value"), part, strict=False)) for part in parts]

    body = {
        "output": f"..{'...'.join('.'.join(output) for output in outputs)}..",
        "outputs": named(outputs),
        "inputs": named(inputs),
        "state": named(state),
        "changedPropIds": [".".join(inputs[0][:2])],
    }
    return client.post("/_dash-update-component", json=body, **options)


def open_list(client, **options):
    outputs = [("header", "children"), ("page", "children"), ("failure", "children")]
    return call(client, outputs, [("address", "hash", ""), ("stamp", "data", "")], **options)


def save_note(client, study, **options):
    seen = {"handle": Latest(study)().listing.index[0], "version": "v1"}
    return call(
        client,
        [("history", "children"), ("note", "value"), ("saved", "children")],
        [("save", "n_clicks", 1)],
        [("student", "data", seen), ("mark", "value", "contacted"), ("note", "value", "Rang.")],
        **options,
    )


@pytest.fixture
def admitted(study):
    client = Client(TokenGate(create_app(study).server, TOKEN))
    client.get(f"/?token={TOKEN}")
    return client


@pytest.mark.parametrize("offered", [None, "", "wrong", TOKEN[:-1], "é"])
def test_no_route_answers_without_the_token(quick, offered):
    server = create_app(quick).server
    client = Client(TokenGate(server, TOKEN))
    if offered is not None:
        client.set_cookie("forewarn-80", offered)
    rules = list(server.url_map.iter_rules())
    assert {"/", "/_dash-update-component", "/_dash-layout"} <= {rule.rule for rule in rules}
    for rule in rules:
        path = re.sub(r"<[^>]+>", "dashboard.css", rule.rule)
        for method in rule.methods:
            answer = client.open(path, method=method, query_string={"token": offered})
            assert answer.status_code == 403 and "Set-Cookie" not in answer.headers


def test_the_token_is_swapped_for_a_cookie_of_that_port(quick):
    client = Client(TokenGate(create_app(quick).server, TOKEN))
    answer = client.get(f"/?token={TOKEN}", base_url="http://localhost:8051")
    assert answer.location == "/"
    assert re.match(r"forewarn-8051=.*HttpOnly.*SameSite", answer.headers["Set-Cookie"])
    inside = client.get("/", base_url="http://localhost:8051")
    assert inside.status_code == 200 and TOKEN not in inside.text
    assert "default-src 'self'" in inside.headers["Content-Security-Policy"]
    assert inside.headers["Cache-Control"] == "no-store"
    assert client.get("/", base_url="http://localhost:8052").status_code == 403


def test_another_page_cannot_post_with_the_cookie(admitted, study):
    assert save_note(admitted, study, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert not Notes(study).all()


def test_a_header_names_no_author_without_a_proxy(admitted, study):
    save_note(admitted, study, headers={USER_HEADER: "adviser-1"})
    [note] = Notes(study).all()
    assert note.author not in ("", "adviser-1")


def test_behind_a_proxy_the_author_counts_only_with_its_secret(study, monkeypatch):
    monkeypatch.setenv("FOREWARN_STUDY", str(study))
    monkeypatch.setenv("FOREWARN_PROXY_SECRET", "short")
    with pytest.raises(InputError, match="FOREWARN_PROXY_SECRET"):
        behind_proxy()
    monkeypatch.setenv("FOREWARN_PROXY_SECRET", TOKEN)
    client = Client(behind_proxy())
    user, secret = {USER_HEADER: "adviser-1"}, {SECRET_HEADER: TOKEN}
    for headers in ({}, user, secret, user | {SECRET_HEADER: "wrong"}):
        assert save_note(client, study, headers=headers).status_code == 403
    save_note(client, study, headers=user | secret)
    [note] = Notes(study).all()
    assert (note.author, note.version, note.status) == ("adviser-1", "v1", "contacted")


def test_a_fault_quotes_no_student_on_the_page_or_in_the_log(admitted, study, monkeypatch, caplog):
    student = Latest(study)().listing["@student"].iloc[0]
    monkeypatch.setattr(students_page, "layout", lambda results: {}[student])
    answer = open_list(admitted)
    assert "That did not work" in answer.text and "KeyError" in caplog.text
    assert student not in answer.text + caplog.text
