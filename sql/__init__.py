"""Views and functions, as plain files that run in the order of their names."""
