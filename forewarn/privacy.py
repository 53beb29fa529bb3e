"""Limits on what shareable output may reveal."""

SMALLEST_GROUP = 10
"""Rules, charts and named categories describe at least this many students."""
