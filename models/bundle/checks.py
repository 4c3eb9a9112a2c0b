"""What a bundle from elsewhere must be, before it is stored."""

import json
import re
from datetime import date
from typing import Annotated, Any, Literal

import lightgbm as lgb
import numpy as np
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, NaiveDatetime, ValidationError

from firesift.models import inputs
from firesift.models.bundle.archive import FORMAT, MANIFEST, Bundle, BundleError
from firesift.models.detection.classifier import ROLES
from firesift.models.forecast import trees as forecast
from firesift.models.splits import ALL

TAIL = (
    r"\nfeature_importances:\n(\w+=\d+\n)*\nparameters:\n(\[\w+: [\w.,+-]*\]\n)*"
    r"\nend of parameters\n+(pandas_categorical:null\n)?"
)
Line = tuple[float, float]
Text = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Figure(Shape):
    measure: Text
    value: float


class Test(Shape):
    on: Text
    figures: list[Figure]


class Card(Shape):
    learnt_from: list[Text]
    scored: list[Test]
    weak: list[Text]


class Settings(Shape):
    fold_of_block: dict[str, int]
    learnt: dict[str, list[tuple[date, date]]] = {}
    rasters: dict[str, str]
    weather: Literal["observed", "forecast"] | None = None


class Familiar(Shape):
    ecoregion: list[str]
    sensor: list[str]
    season: list[int]


class PaperSettings(Settings):
    trained_until: AwareDatetime
    calibration: Line
    familiar: Familiar


class ClassifierSettings(PaperSettings):
    review_priority: float
    alarm_budget: float = Field(0, ge=0)
    goes_scale: tuple[float, float, float] | None = None


class ForecastSettings(Settings):
    trained_until: NaiveDatetime
    calibration: tuple[Line, Line, Line]
    class_starts: tuple[int, int, int]


class Part(Shape):
    features: list[str] = Field(min_length=1)
    settings: dict[str, Any]
    trees: list[str]


class Manifest(Shape):
    format: int
    kind: Literal["context", "paper"]
    card: Card
    parts: dict[str, Part]


def manifest(given: Any) -> dict[str, Any]:
    """The same, if it is sound."""
    version = given.get("format") if isinstance(given, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise BundleError(f"its format, {version}, is newer than this firesift's, {FORMAT}. Upgrade firesift.")
    _conform(given, Manifest)
    for name, part in given["parts"].items():
        shape, features, outputs = _expected(name, given["kind"])
        if unknown := [feature for feature in part["features"] if feature not in features]:
            raise BundleError(
                f"it asks for features that this firesift does not have: {', '.join(unknown[:5])}. Upgrade firesift."
            )
        _conform(part["settings"], shape, name)
        folds = {ALL, *part["settings"]["fold_of_block"].values()}
        if lacking := {f"{output}{fold}" for output in outputs for fold in folds} - set(part["trees"]):
            raise ValueError(f"{name} lacks the trees {min(lacking)}")
    return given


def _conform(given: Any, shape: type[Shape], *within: str) -> None:
    try:
        shape.model_validate_json(json.dumps(given, allow_nan=False))
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, [MANIFEST, *within, *fault['loc']]))}: {fault['msg']}") from None


def _expected(part: str, kind: str) -> tuple[type[Shape], list[str], list[str]]:
    """Its settings, the features that it may read, and how the keys of its trees start."""
    if part == "forecast":
        return ForecastSettings, forecast.FEATURES, [""]
    if part not in ("VIIRS", "GOES", *(f"VIIRS {name}" for name in inputs.STAND_INS if kind == "context")):
        raise BundleError(f"it has a part that this firesift does not know: {part}. Upgrade firesift.")
    kind = "goes" if part == "GOES" else kind
    features = inputs.FEATURES[kind] + list(inputs.AS_MAPPED if kind == "context" else ())
    return PaperSettings if kind == "paper" else ClassifierSettings, features, [f"{each}/" for each in ROLES[kind]]


def trees(bundle: Bundle) -> None:
    """LightGBM trusts the sizes and indexes in its text, and would read out of bounds or loop if they were wrong."""
    for name, part in bundle.parts().items():
        for key, text in part["boosters"].items():
            try:
                width = forecast.width(part["features"]) if name == "forecast" else len(part["features"])
                _ensemble(text, width)
                lgb.Booster(model_str=text)
            except (ValueError, KeyError, OverflowError, lgb.basic.LightGBMError) as error:
                raise BundleError(f"it is damaged (the trees {key} of {name}: {error}). Export it again.") from error


def _ensemble(text: str, width: int) -> None:
    body, _, tail = text.partition("end of trees\n")
    if not re.fullmatch(TAIL, tail):
        raise ValueError("they do not end as LightGBM's do")
    head, *blocks = re.split(r"(?m)^(?=Tree=)", body)
    header = _fields(head.removeprefix("tree\n"))
    binary = {"num_class": "1", "num_tree_per_iteration": "1", "objective": "binary sigmoid:1"}
    if not blocks or (binary | {"max_feature_idx": str(width - 1)}).items() - header.items():
        raise ValueError("they are not what the manifest describes")
    if header["tree_sizes"].split() != [str(len(block)) for block in blocks]:
        raise ValueError("their sizes are not as stated")
    for block in blocks:
        _tree(_fields(block), width)


def _fields(block: str) -> dict[str, str]:
    if not re.fullmatch(r"(\w+=[ -<>-~]*\n)+\n+", block):
        raise ValueError("a line is out of place")
    pairs = [line.split("=") for line in block.splitlines() if line]
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a line is repeated")
    return fields


def _tree(fields: dict[str, str], width: int) -> None:
    def numbers(name: str, count: int, kind: type = float) -> np.ndarray:
        values: np.ndarray = np.array(fields.pop(name).split(), kind)
        if len(values) != count or not (np.isfinite(values).all() or name == "threshold"):
            raise ValueError(f"{name} is cut short")
        return values

    leaves, sets = (int(numbers(name, 1, int)[0]) for name in ("num_leaves", "num_cat"))
    splits = leaves - 1
    numbers("leaf_value", leaves)
    feature, decision, left, right = (
        numbers(name, splits, int) for name in ("split_feature", "decision_type", "left_child", "right_child")
    )
    threshold = numbers("threshold", splits)
    for name in ("split_gain", "internal_value", "internal_weight"):
        numbers(name, splits)
    numbers("internal_count", splits, int)
    numbers("leaf_count", leaves, int)
    # A tree that never split has no weight.
    numbers("leaf_weight", leaves if splits else len(fields["leaf_weight"].split()))
    numbers("shrinkage", 1)
    # Every node but the root is the child of one earlier node. Leaves are numbered from -1 down.
    children = np.concatenate([left, right])
    is_tree = not splits or (
        sorted(children) == [*range(-leaves, 0), *range(1, splits)]
        and ((children < 0) | (children > np.tile(np.arange(splits), 2))).all()
    )
    is_sound = is_tree and ((feature >= 0) & (feature < width)).all() and np.isin(decision, range(16)).all()
    is_sound = is_sound and np.isin(threshold[decision % 2 == 1], np.arange(min(sets, splits))).all()
    if sets:
        ends = numbers("cat_boundaries", sets + 1, int)
        is_sound = is_sound and sets > 0 and ends[0] == 0 and (np.diff(ends) > 0).all()
        numbers("cat_threshold", ends[-1], int)
    if not is_sound or fields.pop("is_linear") != "0" or set(fields) != {"Tree"}:
        raise ValueError("one of them is no tree")
