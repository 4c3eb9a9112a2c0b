"""The jobs: database, readers, training, scoring and reports, with thin commands on top."""

__version__ = "0.3.0"
