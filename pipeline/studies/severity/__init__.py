"""The severity paper's experiments."""
