"""Tomorrow's size by LightGBM, and the policies that turn it into calls."""
