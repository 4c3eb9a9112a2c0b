"""Score a file's or a frame's own rows, and store nothing."""
