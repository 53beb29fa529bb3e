"""A study's folder: its paths, files, history and upgrades."""
