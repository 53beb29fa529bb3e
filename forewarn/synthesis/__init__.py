"""Generators of made-up students, and measures of their fidelity and privacy."""
