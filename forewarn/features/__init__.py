"""Features of each student as known on one day of the course."""
