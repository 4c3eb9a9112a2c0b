"""Store a copy of the model in use, with its VIIRS probabilities fitted to the labels here, and activate it."""

from dataclasses import dataclass, replace

from firesift.models.bundle.archive import Part
from firesift.models.detection.lineup import lineups
from firesift.models.detection.recalibration import Correction, correction
from firesift.models.splits import IN_SAMPLE, UnsplittableError
from firesift.pipeline.database.connection import connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import store as features
from firesift.pipeline.training import registry
from firesift.pipeline.training.job import training_rows


@dataclass(frozen=True)
class Recalibrated:
    model_id: int | None
    """None if the correction did no good, and nothing was stored."""
    detections: int
    correction: Correction


def recalibrate(url: str) -> Recalibrated:
    with connect(url) as connection, features.up_to_date(connection, "context"):
        bundle = registry.read(connection)
        lineup = lineups(bundle)["VIIRS"]
        rows = training_rows(connection, bundle.kind, None, lineup.features)
        rows = rows[lineup.main.basis(rows) != IN_SAMPLE]
        try:
            found = correction(
                rows, lineup.score(features.as_known_to(connection, lineup.main.settings, rows)).probability
            )
        except UnsplittableError as error:
            raise FiresiftError(
                f"Too few labels to recalibrate the model: {error}. Load perimeters for the period of your detections, "
                "or give verdicts with firesift review."
            ) from error
        if found.after >= found.before:
            return Recalibrated(None, len(rows), found)

        def corrected(part: Part) -> Part:
            settings = part["settings"] | {"calibration": found.applied_to(part["settings"]["calibration"])}
            return Part(features=part["features"], settings=settings, boosters=part["boosters"])

        note = (
            f"for its probabilities only, {len(rows):,} local detections, {rows.acquired_at.min():%Y-%m-%d} to "
            f"{rows.acquired_at.max():%Y-%m-%d}; the figures below are from before that"
        )
        copy = replace(
            bundle,
            viirs=corrected(bundle.viirs),
            stand_ins={name: corrected(part) for name, part in bundle.stand_ins.items()},
            card=bundle.card | {"learnt_from": [*bundle.card["learnt_from"], note]},
        )
        registry.ensure_active(connection)
        model_id = registry.add(connection, copy, "recalibrate")
        registry.activate(connection, "models", model_id)
    return Recalibrated(model_id, len(rows), found)
