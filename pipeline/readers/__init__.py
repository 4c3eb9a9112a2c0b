"""From files as people have them to frames that are ready for COPY."""
