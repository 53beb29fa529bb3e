"""What drives the outcome: models of the score, the factors that they use, and tests of each."""
