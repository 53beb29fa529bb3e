"""How well the champion can warn at one checkpoint."""

from pydantic import BaseModel

from forewarn.compare.metrics import Estimate


class Horizon(BaseModel):
    """Figures on the test students still enrolled on `day`, or else `why_not`."""

    day: int
    students: int = 0
    at_risk: int = 0
    auc: Estimate | None = None
    caught: int = 0
    why_not: str | None = None
