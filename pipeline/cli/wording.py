"""What the jobs return, in words."""

from typing import TYPE_CHECKING

from firesift.pipeline.output import printable

if TYPE_CHECKING:
    from firesift.pipeline.classify.job import Classified
    from firesift.pipeline.load.job import Loaded
    from firesift.pipeline.review.dispatch import Assignment
    from firesift.pipeline.review.queue import Standing
    from firesift.pipeline.run import Outcome
    from firesift.pipeline.training.job import Trained

MOST_REASONS = 3
COUNTS_ALWAYS_SHOWN = ("added", "already_there", "repaired", "skipped")


def loaded(result: "Loaded") -> str:
    counts = dict.fromkeys(COUNTS_ALWAYS_SHOWN, 0) | {name: count for name, count in result.counts.items() if count}
    words = (f"{count:,} {name.replace('_', ' ').replace('conus', 'CONUS')}" for name, count in counts.items())
    headline = f"{result.source}: {result.kind}" + (f": {', '.join(words)}" if result.counts else "")
    return "\n  ".join(map(printable, [headline, *result.notes]))


def coverage(periods: list[tuple]) -> str:
    lines = [
        f"Covered: {first} to {last}, within {' '.join(f'{edge:.1f}' for edge in box)}"
        f" ({'inferred' if inferred else 'stated'})"
        for first, last, inferred, *box in periods
    ]
    nothing = "Too few perimeters to infer coverage, so no detection counts as a non-wildfire. State it with --covers."
    return "\n".join(lines) or nothing


def trained(result: "Trained") -> str:
    viirs, goes, figures = result.viirs, result.goes, result.viirs.figures
    lines = [
        f"Model {result.model_id} ({viirs.model.kind}) learnt from {len(viirs.times):,} detections and "
        f"{viirs.fires:,} wildfires. On held-out 5-degree blocks:",
        f"  F1 {figures['balanced', 'f1']:.3f} balanced, {figures['natural', 'f1']:.3f} at natural prevalence",
        f"  {figures['natural', 'first_pass_recall_at_2']:.0%} of wildfires flagged on their first pass "
        "at 2 false alarms a day",
    ]
    if isinstance(goes, str):
        lines.append(f"GOES was not learnt: {goes}.")
    elif goes:
        lines.append(
            f"For GOES it learnt from {len(goes.times):,} pixels and {goes.fires:,} wildfires of any size: "
            f"{goes.figures['natural', 'first_pass_recall_at_10']:.0%} flagged within 15 minutes of their first pixel "
            "at 10 false alarms a day"
        )
    if isinstance(skill := result.forecast, str):
        lines.append(f"The next 24 hours' size was not learnt: {skill}.")
    else:
        lines.append(
            f"The next 24 hours' size, on {skill.sightings:,} held-out half-days of whole fires: skill "
            "{:.2f} ({:.2f} to {:.2f}) over going by today's size".format(*skill.over_size)
        )
    if viirs.model.settings["weather"] == "observed":
        lines.append("Observed weather stood in for forecasts, so these figures are upper bounds.")
    lines += [f"Its own {part} is not used: {reason}." for part, reason in result.kept.items()]
    if result.objection:
        lines.append(
            f"It is stored but not activated: {result.objection}. To use it anyway, run firesift model use "
            f"{result.model_id}, or train with --force."
        )
    return "\n".join(lines)


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def classified(result: "Classified") -> str:
    scored, fires = result.scores.dropna(subset="tier"), result.fires
    lines = [f"Scored {len(scored):,} of {_count(len(result.scores), 'row')}."]
    if len(reasons := result.scores.not_scored.value_counts()):
        commonest = "; ".join(f"{count:,}: {reason}" for reason, count in reasons.head(MOST_REASONS).items())
        lines[0] += f" Not scored: {commonest}{'; and others' * (len(reasons) > MOST_REASONS)}."
    if len(scored):
        others = scored.cluster_id[(scored.tier != "low") & ~scored.cluster_id.isin(fires.cluster_id)].nunique()
        abroad = f" ({count:,} across the border)" if (count := (~fires.is_in_us).sum()) else ""
        lines.append(
            f"{_count(len(fires), 'likely wildfire')}{abroad}, with {_count(fires.detections.sum(), 'detection')}. "
            f"Worth a look too: {_count(others, 'more cluster')} in the review tier. "
            f"{(scored.tier == 'low').mean():.0%} of the scored rows are low."
        )
    if fires.is_in_us.any():
        largest = fires.iloc[0]
        where = f"at {largest.latitude:.3f}, {largest.longitude:.3f}"
        where += f" ({largest.place})" if fires.place.notna().iloc[0] else ""
        lines.append(
            f"The largest in the US is cluster {largest.cluster_id}: {_count(largest.detections, 'detection')} "
            f"{where}, first seen {largest.first_seen:%Y-%m-%d %H:%M} UTC."
        )
    if learnt := (scored.basis == "in_sample").sum():
        lines.append(
            f"The model learnt from the place and day of {_count(learnt, 'row')}, which flatters their scores."
        )
    if len(scored) and not result.has_context:
        lines.append("It had no history and no maps to go by. With them it finds more: see firesift model show.")
    lines.append("These are a model's estimates. Only people can confirm a fire.")
    return "\n".join(map(printable, lines))


def fits(made: int, reused: int) -> str:
    return f"{made} fits made, {reused} reused. Results: firesift.metrics."


def outcome(result: "Outcome") -> str:
    totals = (
        "{detections:,} detections: {wildfire:,} wildfire, {not_wildfire:,} not, {unlabelled:,} that the records "
        "cannot tell.\n{trained}\n"
        "Tiers: {high:,} high, {review:,} review, {low:,} low, in firesift.scored_detections.\nReport: {report}"
    )
    training = result.trained if isinstance(result.trained, str) else trained(result.trained)
    lines = totals.format(**result.summary, trained=training, report=result.report)
    return f"{coverage(result.covered)}\n{lines}"


def standing(state: "Standing") -> str:
    hours = state.age.total_seconds() / 3600
    age = f"{hours:.1f} hours" if hours < 72 else f"{hours / 24:.0f} days"
    sentences = [f"Newest detection: {state.clock:%Y-%m-%d %H:%M} UTC, {age} {'earlier' if state.is_past else 'ago'}."]
    if state.is_behind:
        sentences.append("Some detections are not in this list yet: run firesift score.")
    sentences += [
        f"{name} lies outside the last month's data, so this says nothing of it." for name in state.places_without_data
    ]
    if state.is_simulated:
        sentences.append("This data is simulated.")
    return " ".join(sentences)


def assignment(plan: "Assignment") -> str:
    people = (
        f"Sending too little costs more where people are at risk, with a weight of {plan.people_weight:g}."
        if plan.people_weight
        else "It counts hot pixels, not homes: give --people-weight to count the people at risk."
    )
    left_out = (
        f" Left out for lack of a forecast: {plan.left_out} in the queue. "
        "A forecast takes a VIIRS pass, and a model that firesift train has made since the upgrade from 0.2."
    )
    return (
        f"{plan.responses} responses for {plan.candidates} clusters cut the simulated expected cost from "
        f"${plan.cost_without:,.0f} to ${plan.cost_without - plan.saving:,.0f}, under the matrix {plan.matrix}. "
        f"{people}{left_out if plan.left_out else ''}"
    )
