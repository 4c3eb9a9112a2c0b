"""A fire's outline from its pixels, in metres of the projected plane."""
