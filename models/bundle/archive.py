"""The bundle's format: a zip of manifest.json and of trees in LightGBM's own text. Nothing in it is code."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).with_name("shipped.zip")
# A model with the trees of all its folds unpacks to some 25 MB.
MOST_MB = 200


class BundleError(ValueError):
    """The file is no model that this firesift can use. The message says why."""


class Part(TypedDict):
    """One classifier, or the forecast."""

    features: list[str]
    settings: dict[str, Any]
    boosters: dict[str, str]


@dataclass(eq=False)
class Bundle:
    kind: str
    viirs: Part
    card: dict[str, Any]
    stand_ins: dict[str, Part] = field(default_factory=dict)
    """For VIIRS detections that lack some sources, by the names in inputs.STAND_INS."""
    goes: Part | None = None
    forecast: Part | None = None

    def parts(self) -> dict[str, Part]:
        """By their names in the file."""
        stand_ins = {f"VIIRS {name}": part for name, part in self.stand_ins.items()}
        named = {"VIIRS": self.viirs, **stand_ins, "GOES": self.goes, "forecast": self.forecast}
        return {name: part for name, part in named.items() if part}


def write(bundle: Bundle, path: Path) -> None:
    """The same model always gives the same bytes."""
    parts = bundle.parts()
    manifest = {
        "format": FORMAT,
        "kind": bundle.kind,
        "sensors": [sensor for sensor in ("VIIRS", "GOES") if sensor in parts],
        "card": bundle.card,
        "parts": {
            name: {"features": part["features"], "settings": part["settings"], "trees": sorted(part["boosters"])}
            for name, part in parts.items()
        },
    }
    trees = {_member(name, key): text for name, part in parts.items() for key, text in part["boosters"].items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in sorted(({MANIFEST: json.dumps(manifest, indent=1, sort_keys=True)} | trees).items()):
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=9)


def read(path: Path) -> Bundle:
    """Of a file from anywhere: all of it is checked before LightGBM sees any."""
    from firesift.models.bundle import checks

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_MB * 10**6:
                raise BundleError(f"it unpacks to over {MOST_MB} MB, which no model does.")
            bundle = _unpacked(archive, checks.manifest(json.loads(archive.read(MANIFEST))))
    except BundleError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError) as error:
        cause = error.args[0] if isinstance(error, KeyError) else error
        raise BundleError(f"it is damaged, or is no firesift model ({cause}). Export it again.") from error
    checks.trees(bundle)
    return bundle


@cache
def shipped() -> Bundle:
    with zipfile.ZipFile(SHIPPED) as archive:
        return _unpacked(archive, json.loads(archive.read(MANIFEST)))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _member(part: str, key: str) -> str:
    return f"trees/{part}/{key}.txt"


def _unpacked(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Bundle:
    parts = {
        name: Part(
            features=part["features"],
            settings=part["settings"],
            boosters={key: archive.read(_member(name, key)).decode("ascii") for key in part["trees"]},
        )
        for name, part in manifest["parts"].items()
    }
    viirs, goes, forecast = parts.pop("VIIRS"), parts.pop("GOES", None), parts.pop("forecast", None)
    stand_ins = {name.removeprefix("VIIRS "): part for name, part in parts.items()}
    return Bundle(manifest["kind"], viirs, manifest["card"], stand_ins, goes, forecast)
