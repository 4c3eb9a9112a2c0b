"""The next 24 hours' size by LightGBM, and the policies that turn it into calls."""
