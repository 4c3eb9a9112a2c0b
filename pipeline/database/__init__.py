"""Finding, starting, migrating and talking to PostGIS."""
