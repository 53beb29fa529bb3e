"""Keeps Python's cycle collector from walking the libraries, which is a third of importing them."""

import gc


def collect_seldom() -> None:
    """For forewarn's own processes. A program that imports forewarn keeps its own settings."""
    gc.set_threshold(200_000, 20, 100)


def collect_now() -> None:
    """Frees what has become garbage since the last call, and never looks at the rest again."""
    gc.collect()
    gc.freeze()
