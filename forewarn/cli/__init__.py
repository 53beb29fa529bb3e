"""The `forewarn` command. Each subcommand is a module, imported only when it is asked for."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from forewarn.cli.arguments import build_parser
from forewarn.errors import InputError, StageError
from forewarn.garbage import collect_seldom


def program() -> NoReturn:
    collect_seldom()
    code = main()
    gc.freeze()  # or Python would spend half a second tidying what is about to end
    sys.exit(code)


def main(words: Sequence[str] | None = None) -> int:
    typed = sys.argv[1:] if words is None else words
    arguments = vars(build_parser().parse_args(typed or ["--help"]))
    command = import_module(f"forewarn.cli.{arguments.pop('command')}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a column name's letters
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        command.main(**arguments)
    except (InputError, StageError) as error:
        print(f"forewarn: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        print(f"forewarn: {error.filename or 'system'}: {error.strerror or error}", file=sys.stderr)
        return 2 if error.filename else 1
    except KeyboardInterrupt:
        print("forewarn: stopped. Earlier results are as they were.", file=sys.stderr)
        return 130
    return 0
