"""The models that a study can name, and how settings become estimators."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, create_model

from forewarn.errors import InputError, did_you_mean
from forewarn.models.base import StudentClassifier, seeded
from forewarn.models.bayes_net import BayesNetClassifier
from forewarn.models.fusion import FusionClassifier, Keep
from forewarn.models.graft import GraftClassifier
from forewarn.models.kbann import KBANNClassifier
from forewarn.models.logistic import LogisticClassifier
from forewarn.models.neighbours.gra import GRAClassifier
from forewarn.models.neighbours.knn import KNNClassifier
from forewarn.models.networks.dnn import NetworkClassifier
from forewarn.models.ripper import RipperClassifier
from forewarn.models.safeguard import SafeguardClassifier
from forewarn.models.streams.fuzzy_hoeffding import FuzzyHoeffdingClassifier
from forewarn.models.streams.hoeffding import HoeffdingClassifier
from forewarn.models.trees.boosting import BoostingClassifier
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.models.trees.forest import ForestClassifier
from forewarn.settings.parse import checked
from forewarn.settings.section import Section

type Options = Mapping[str, Mapping[str, Any]]
"""The `models` section of params.yaml."""
Family = Literal["symbolic", "sub-symbolic", "neural-symbolic"]
"""By how a model holds what it knows: in rules, in numbers, or in rules joined to networks."""


@dataclass(frozen=True)
class Kind:
    estimator: type[StudentClassifier]
    title: str
    readable: bool
    family: Family = "sub-symbolic"


# The most readable comes first.
MODELS = {
    "dt": Kind(TreeClassifier, "decision tree", readable=True, family="symbolic"),
    "ripper": Kind(RipperClassifier, "rule list", readable=True, family="symbolic"),
    "logistic": Kind(LogisticClassifier, "logistic regression", readable=True),
    "bayes_net": Kind(BayesNetClassifier, "Bayesian network", readable=True),
    "knn": Kind(KNNClassifier, "nearest-neighbour vote", readable=True),
    "gra": Kind(GRAClassifier, "grey relational analysis", readable=True),
    "hoeffding": Kind(HoeffdingClassifier, "Hoeffding tree", readable=True, family="symbolic"),
    "fuzzy_hoeffding": Kind(
        FuzzyHoeffdingClassifier, "fuzzy Hoeffding tree", readable=True, family="symbolic"
    ),
    "kbann": Kind(
        KBANNClassifier, "knowledge-based network", readable=False, family="neural-symbolic"
    ),
    "forest": Kind(ForestClassifier, "random forest", readable=False, family="symbolic"),
    "xgboost": Kind(BoostingClassifier, "boosted-tree model", readable=False, family="symbolic"),
    "dnn": Kind(NetworkClassifier, "neural network", readable=False),
}


class Fusion(Section):
    keep: list[Keep] = Field(default=[0.55, 0.69], min_length=1)
    rho: float = Field(default=0.5, gt=0)


def parts(name: str) -> tuple[str | None, str]:
    """A candidate's wrapper ("graft", "gra" or None) and the model inside it."""
    if name in MODELS or name == "blend":
        return None, name
    wrapper, _, inner = name.partition("_")
    return wrapper, inner or "dnn"


def variants(name: str, options: Options, seed: int) -> list[StudentClassifier]:
    """The unfitted estimators to try for a candidate: one, or a fusion's one for each `keep`."""
    wrapper, inner = parts(name)
    model = seeded(MODELS[inner].estimator(**_arguments(inner, options)), seed)
    if wrapper == "graft":
        return [GraftClassifier(model, **_arguments("graft", options), random_state=seed)]
    if wrapper == "gra":
        fusion = checked(Fusion, options["fusion"], ["models", "fusion"])
        return [FusionClassifier(model, keep, fusion.rho) for keep in fusion.keep]
    return [model]


def safeguards(options: Options) -> SafeguardClassifier:
    knn, gra = _arguments("knn", options), _arguments("gra", options)
    return SafeguardClassifier(KNNClassifier(**knn), GRAClassifier(**gra))


def check_options(options: Options) -> None:
    """Refuses an unknown model, or an option that its estimator does not take."""
    known = [*MODELS, "graft", "fusion"]
    for name in options:
        if name not in known:
            hint = did_you_mean(name, known) or f" The models are: {', '.join(MODELS)}."
            raise InputError(f"params.yaml: there is no setting 'models.{name}'.{hint}")
        if name == "fusion":
            checked(Fusion, options[name], ["models", name])
        else:
            _arguments(name, options)


def is_readable(name: str) -> bool:
    """Whether a person can trace a prediction to rules, weights or similar students."""
    _, inner = parts(name)
    return inner in MODELS and MODELS[inner].readable


def family(name: str) -> Family | None:
    """A candidate's or a challenger's family. The blend mixes them, and has none."""
    wrapper, inner = parts(name)
    if wrapper == "graft":
        return "neural-symbolic" if inner == "dnn" else "symbolic"
    if wrapper in (None, "gra"):
        return MODELS[inner].family if inner in MODELS else None
    return MODELS["dt"].family


def opacity(name: str) -> tuple[int, int]:
    """Sorts candidates from the most readable to the least."""
    wrapper, inner = parts(name)
    return [*MODELS, "blend"].index(inner), ["graft", None, "gra"].index(wrapper)


def title(name: str) -> str:
    """A candidate's or a challenger's name in plain words."""
    wrapper, inner = parts(name)
    if wrapper is None:
        return "blend of models" if name == "blend" else MODELS[name].title
    if wrapper == "graft":
        return f"graft of a tree and {MODELS[inner].title}"
    if wrapper == "gra":
        return f"{MODELS[inner].title} on typical students"
    return f"tree trained on {wrapper.upper()} data ({inner})"


def _arguments(name: str, options: Options) -> dict[str, Any]:
    """A model's options, checked against the annotations of its estimator's arguments."""
    estimator = GraftClassifier if name == "graft" else MODELS[name].estimator
    fields: dict[str, Any] = {
        argument.name: (argument.annotation, argument.default)
        for argument in inspect.signature(estimator).parameters.values()
        if argument.name not in ("random_state", "local", "rules", "optional", "at_risk")
    }
    section = create_model(name, __base__=Section, **fields)
    return dict(checked(section, options[name], ["models", name]))
