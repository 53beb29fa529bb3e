"""Checks an estimator's parameters against the annotations of its `__init__`."""

import inspect
from functools import cache
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError
from sklearn.base import BaseEstimator


def check_parameters(estimator: BaseEstimator) -> None:
    for name, allowed in _allowed(estimator.__class__).items():
        value = getattr(estimator, name)
        try:
            # A grid search hands over NumPy's numbers.
            allowed.validate_python(value.item() if isinstance(value, np.generic) else value)
        except ValidationError as error:
            faults = " Or: ".join(f"{fault['msg']}." for fault in error.errors())
            raise ValueError(f"{type(estimator).__name__}({name}={value!r}): {faults}") from None


@cache
def _allowed(kind: type) -> dict[str, TypeAdapter[Any]]:
    config = ConfigDict(arbitrary_types_allowed=True)
    return {
        name: TypeAdapter(argument.annotation, config=config)
        for name, argument in inspect.signature(kind).parameters.items()
        if name != "random_state" and argument.annotation is not argument.empty
    }
