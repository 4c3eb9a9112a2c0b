"""What a fire manager wants to know of the active model, in plain words."""

from typing import Any, NamedTuple

import pandas as pd

from firesift.pipeline.report.names import less_or_more
from firesift.pipeline.report.terms import FALSE_ALARM, FIRST_PASS

FEWEST_FIRES_JUDGED = 20
LARGE_FIRES = "1,000 acres or more"
KINDS_OF_FIRE = {
    "under 100 acres": "fires under 100 acres",
    "100 to 1,000 acres": "fires of 100 to 1,000 acres",
    LARGE_FIRES: "fires of 1,000 acres or more",
    "May to October": "fires from May to October",
    "November to April": "fires from November to April",
}


class Answer(NamedTuple):
    question: str
    text: str


def answers(pooled: pd.DataFrame, run: dict[str, Any] | None, labelled: int) -> list[Answer]:
    """`run` trained the active model. `labelled` is how many stored detections have a label."""
    viirs, goes = (pooled[pooled.experiment == name] for name in ("validation_tiers", "goes_validation_tiers"))
    found = [
        ("Does it catch new wildfires?", len(viirs) and _catches(viirs, goes)),
        ("How many false alarms?", len(viirs) and _false_alarms(viirs, goes)),
        ("Where is it weakest?", _weakest(viirs)),
        ("Can it tell how large a fire will be?", _forecast(pooled[pooled.experiment == "forecast"])),
        ("How was this tested?", run and len(viirs) and _method(run, labelled)),
    ]
    return [Answer(question, text) for question, text in found if isinstance(text, str)]


def _figure(rows: pd.DataFrame, metric: str, setting: str = "all fires") -> Any:
    return next(rows[(rows.metric == metric) & (rows.setting == setting)].itertuples(), None)


def _catches(viirs: pd.DataFrame, goes: pd.DataFrame) -> str:
    first, day = _figure(viirs, "first_pass_recall"), _figure(viirs, "within_24h_recall")
    text = (
        f"Of {first.n:,.0f} wildfires that the VIIRS satellites saw, it put {first.value:.0%} on the review list on "
        f"their first pass ({FIRST_PASS}), and {day.value:.0%} within a day."
    )
    if large := _figure(viirs, "first_pass_recall", LARGE_FIRES):
        text += f" Of the {large.n:,.0f} that reached 1,000 acres, it listed {large.value:.0%} on their first pass."
    if len(goes):
        first = _figure(goes, "first_pass_recall")
        text += f" Of {first.n:,.0f} that the GOES satellites saw, it listed {first.value:.0%} on their first pass."
    return text


def _false_alarms(viirs: pd.DataFrame, goes: pd.DataFrame) -> str:
    from_goes = f" from VIIRS and {_figure(goes, 'false_alarms_per_day').value:.1f} from GOES" if len(goes) else ""
    return (
        f"{_figure(viirs, 'false_alarms_per_day').value:.1f} a day{from_goes}, over the whole area of the data. "
        f"A false alarm is {FALSE_ALARM}. The records miss some fires, so a few of these are real."
    )


def _weakest(viirs: pd.DataFrame) -> str | None:
    kinds = viirs[(viirs.metric == "first_pass_recall") & viirs.setting.isin(KINDS_OF_FIRE)]
    kinds = kinds[kinds.n.astype(float) >= FEWEST_FIRES_JUDGED]
    if len(kinds) < 2:
        return None
    worst = kinds.loc[kinds.value.idxmin()]
    return (
        f"On {KINDS_OF_FIRE[worst.setting]}: it listed {worst.value:.0%} of {worst.n:,.0f} on their first pass. "
        "No figure here counts fires that no satellite saw, as under cloud or between passes."
    )


def _forecast(rows: pd.DataFrame) -> str | None:
    overall = rows[(rows.setting == "all clusters") & (rows.metric == "log_loss")]
    if overall.empty:
        return None
    rows = rows[rows.model == overall.model[overall.value.idxmin()]]
    saving, text = _figure(rows, "saving_over_same_as_today", "tight"), ""
    if skill := next(rows[rows.metric == "skill"].itertuples(), None):
        verdict = "Better" if skill.ci_low > 0 else "Worse" if skill.ci_high < 0 else "Not clearly better"
        text = (
            f"{verdict} than going by its present size: the forecast for the next 24 hours has "
            f"{less_or_more(skill.value)} error. "
        )
    chance = ", which could be chance" if saving.ci_low <= 0 <= saving.ci_high else ""
    return (
        f"{text}Sending a fixed number of crews by the forecast, and not to the largest fires, gives "
        f"{less_or_more(saving.value)} simulated cost{chance}."
    )


def _method(run: dict[str, Any], labelled: int) -> str:
    return (
        "Each detection, or hot pixel, was labelled by the official fire records, and judged by a copy of the model "
        f"that had not seen its part of the map. That used {run['detections']:,} detections from "
        f"{run['data_from']:%Y-%m-%d} to {run['data_until']:%Y-%m-%d}. The database now has {labelled:,} with a label."
    )
