"""Whether a column might be a cause, by propensity matching. It works on any DataFrame."""
