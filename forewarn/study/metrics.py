"""metrics.json: a version's headline figures, all on the test students."""

from typing import TYPE_CHECKING, Self

from pydantic import BaseModel

if TYPE_CHECKING:
    from forewarn.compare.metrics import Scores


class Headline(BaseModel):
    accuracy: float
    kappa: float
    auc: float
    sensitivity: float
    specificity: float
    log_loss: float

    @classmethod
    def of(cls, scores: Scores) -> Self:
        return cls(**{name: round(getattr(scores, name).value, 5) for name in cls.model_fields})


class Students(BaseModel):
    train: int
    test: int


class Metrics(BaseModel):
    champion: str
    at_risk: str
    students: Students
    models: dict[str, Headline]
    majority: Headline
