"""The columns that models see at one checkpoint."""

from pydantic import BaseModel, Field

from forewarn.settings.data import Columns
from forewarn.settings.watchlist import Wording

PERCENTILE = " against classmates (percentile)"


class Schema(BaseModel):
    """The user's columns and any features built from records, which come with plain `names`."""

    columns: Columns
    names: dict[str, str] = Field(default_factory=dict)

    def worded(self, wording: Wording) -> Wording:
        """The user's wording, over the plain names."""
        return wording.model_copy(update={"names": self.names | wording.names})
