"""The two papers' experiments. Nothing in the live product imports them."""
