"""Estimators, splits, metrics and statistics: frames and arrays in and out, no database."""
