"""The generators by name. Each one's library is imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from forewarn.settings.synthesis import GeneratorName

if TYPE_CHECKING:
    from forewarn.synthesis.generator import StudentGenerator


GENERATORS: Mapping[GeneratorName, str] = {"cart": "CartGenerator", "ctgan": "CtganGenerator"}
"""Each generator's class, in the module of its name."""


def make_generator(name: GeneratorName, options: Mapping[str, Any], seed: int) -> StudentGenerator:
    """An unfitted generator, with `options` from its section of the settings."""
    generator = getattr(import_module(f"forewarn.synthesis.{name}"), GENERATORS[name])
    return generator(**options, random_state=seed)
