"""A whole model as one file that can be taken elsewhere."""
