"""Keeps a fit, or a whole process, on one thread.

Our matrices are small, so more threads mostly wait for each other: on a busy machine, two made a
logistic fit 28 times slower. One also gives a notebook the same last digits as a study.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)
"""Finding the loaded libraries takes longer than a small fit."""


def use_one_thread() -> None:
    """Call before NumPy is imported. Sums taken on several threads differ in their last digits,
    which would change every hash, and stages already run side by side."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def one_torch_thread() -> Iterator[None]:
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
