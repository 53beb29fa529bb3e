"""Training the candidates, choosing the champion, and testing how models differ."""
