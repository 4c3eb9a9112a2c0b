"""The severity jobs."""
