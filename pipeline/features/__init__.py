"""Bring the stored features up to date, and read them for a model."""
