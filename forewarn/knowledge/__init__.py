"""Teachers' rules: reading them, making a network of them, and reading that back."""
