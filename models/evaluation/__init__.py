"""Measures of alerts and of severity calls."""
