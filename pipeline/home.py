"""The folder in which firesift keeps its embedded database, passwords, downloads and checkpoints."""

import os
from pathlib import Path

import platformdirs


def default_home() -> Path:
    return Path(os.environ.get("FIRESIFT_HOME") or platformdirs.user_data_dir("firesift")).expanduser().resolve()


def folder_in_home(name: str) -> Path:
    """Made if it is missing, for its owner alone."""
    for folder in (default_home(), default_home() / name):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def named_url() -> str | None:
    """Of the database that the environment names, instead of the embedded one."""
    return os.environ.get("FIRESIFT_DATABASE_URL")
