"""What a trained KBANN has to say about the rules that it began with."""
