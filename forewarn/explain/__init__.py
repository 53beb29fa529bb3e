"""Why a fitted model gives the risks that it gives, in terms of the user's own columns."""
