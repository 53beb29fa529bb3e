"""Whether the list serves protected groups alike, and which predictors reveal them."""
