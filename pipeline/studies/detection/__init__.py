"""The detection paper's experiments and more: rows of data in plan, run by one runner."""
