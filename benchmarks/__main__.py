"""Times forewarn beside its peers: python -m benchmarks [NAME]...

Without a name, all are run. Each prints rows of a Markdown table. Leave the machine idle meanwhile.
"""

import argparse
import os
import platform
from importlib import import_module

import forewarn  # noqa: F401  (switches off the libraries' calls home)

NAMES = (
    *("commands", "champion", "dashboard", "models", "synthesis", "explainers", "features"),
    *("hoeffding", "matching", "growth"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark '{min(unknown)}'")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}\n\n| What | Seconds | Peer | Its seconds | Ratio | Quality |")
        print("|---|---|---|---|---|---|", flush=True)
        for row in import_module(f"benchmarks.{name}").measure():
            print(row, flush=True)


if __name__ == "__main__":
    main()
