"""The classifier of hot pixels: its trees, its reasons and the rules on top of it."""
