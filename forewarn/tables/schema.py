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
        phrases = {
            column: f"{name.removesuffix(PERCENTILE)}: above {{}}% of classmates"
            for column, name in self.names.items()
            if name.endswith(PERCENTILE) and column not in wording.names
        }
        return wording.model_copy(
            update={"names": self.names | wording.names, "phrases": phrases | wording.phrases}
        )
