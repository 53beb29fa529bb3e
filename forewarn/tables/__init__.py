"""From a user's file to past and current students, their bands and the split."""
