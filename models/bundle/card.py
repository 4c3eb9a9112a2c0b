"""A model's card: what it learnt from, how it scored, and where it is weak."""

from typing import Any

# Each measure's name in the metrics table, and in words.
MEASURES = {
    "f1": "F1 over all detections",
    "ece": "calibration error (ECE)",
    "first_pass_recall_at_2": "wildfires flagged on their first pass, at 2 false alarms a day",
    "first_pass_recall_at_10": "wildfires flagged on their first pass, at 10 false alarms a day",
    "skill": "skill of the forecast over going by today's size",
}
Card = dict[str, Any]


def card(learnt_from: list[str], scored: dict[str, dict[str, float]], weak: list[str]) -> Card:
    """Scored gives each test's figures, by measure in words."""
    tests = [
        {"on": test, "figures": [{"measure": name, "value": round(float(value), 4)} for name, value in figures.items()]}
        for test, figures in scored.items()
        if figures
    ]
    return {"learnt_from": learnt_from, "scored": tests, "weak": weak}


def lines(of: Card) -> list[str]:
    told = ["It learnt from:", *(f"  {source}" for source in of["learnt_from"])]
    for test in of["scored"]:
        told += [f"{test['on']}:", *(f"  {each['value']:6.3f}  {each['measure']}" for each in test["figures"])]
    return [*told, "Where it is weak:", *(f"  {weakness}" for weakness in of["weak"])]
