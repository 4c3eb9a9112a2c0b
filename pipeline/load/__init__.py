"""From users' files into the database."""
