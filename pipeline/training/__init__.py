"""Fit, validate, store and activate the models."""
