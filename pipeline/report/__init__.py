"""The HTML report. Everything in it comes from a SELECT."""
