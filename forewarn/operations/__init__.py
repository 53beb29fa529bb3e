"""Looking after a study over time: monitoring, what changed, and erasure."""
