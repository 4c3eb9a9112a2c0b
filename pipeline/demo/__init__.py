"""Simulated data. It proves the plumbing, never the accuracy."""
