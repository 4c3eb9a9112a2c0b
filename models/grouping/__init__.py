"""From pixels to clusters and burn scars."""
