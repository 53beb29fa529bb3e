"""KNN and GRA: votes among similar past students."""
