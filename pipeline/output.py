"""What leaves the program: a file, whole or not at all, and text that cannot steer a terminal."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(line: str) -> str:
    return re.sub(r"[\t\n]", " ", without_control_codes(line))


def without_control_codes(text: str) -> str:
    """Tabs and line feeds stay."""
    return CONTROL_CODES.sub(" ", text)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A draft to write to, which takes the path's place if all goes well."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, cannot be replaced.
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.new")
    try:
        draft.touch(mode)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
