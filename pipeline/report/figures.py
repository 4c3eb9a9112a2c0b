"""The report's figures, as images to embed."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from firesift.models.forecast.policies import CLASSES
from firesift.pipeline.report.names import spoken
from firesift.pipeline.report.terms import FALSE_ALARM

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#7A6A00", "#000000"]
FIRE = "#D55E00"


def _axes(columns: int, height: float) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    axes = list(figure.subplots(1, columns, squeeze=False)[0])
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.set_prop_cycle(color=COLOURS)
    return figure, axes


def _style(model: str) -> dict[str, Any]:
    return {"label": spoken(model)} | ({"color": FIRE} if model.startswith("context") else {})


def _image(figure: Figure, caption: str) -> dict[str, str]:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130, metadata={"Software": None})
    return {"source": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}", "caption": caption}


def label_map(cells: pd.DataFrame, outlines: pd.Series) -> dict[str, str] | None:
    if cells.empty:
        return None
    figure, (axes,) = _axes(1, 7)
    rings = shapely.get_rings(shapely.get_parts(shapely.from_wkb(outlines.to_numpy(object))))
    axes.add_collection(
        LineCollection([shapely.get_coordinates(ring) for ring in rings], color="#333", linewidth=0.5, zorder=3)
    )
    for label, colour in (("records cannot tell", "#BBBBBB"), ("not a wildfire", COLOURS[0]), ("wildfire", FIRE)):
        some = cells[cells.label == label]
        axes.scatter(some.x_m, some.y_m, s=2 + np.log1p(some.detections), color=colour, label=label, linewidths=0)
    for limit, values in ((axes.set_xlim, cells.x_m), (axes.set_ylim, cells.y_m)):
        limit(values.min() - 100_000, values.max() + 100_000)
    axes.set_aspect("equal")
    axes.set_axis_off()
    figure.legend(loc="outside lower center", ncols=3, markerscale=3, frameon=False)
    return _image(
        figure,
        "What the records make of the detections, in 5 km squares"
        + (", over Level I ecoregions." if len(outlines) else "."),
    )


def regime_gap(metrics: pd.DataFrame) -> dict[str, str] | None:
    rows = metrics.query("experiment == 'regimes' and metric == 'f1' and sampling == 'balanced' and fold != fold")
    if rows.empty:
        return None
    figure, (axes,) = _axes(1, 4)
    regimes = list(rows.regime.unique())
    for offset, (model, some) in enumerate(rows.groupby("model", sort=False)):
        x = some.regime.map(regimes.index) + (offset - 2) * 0.12
        (dots,) = axes.plot(x, some.value, "o", **_style(model))
        axes.vlines(x, some.ci_low, some.ci_high, color=dots.get_color())
    axes.set_xticks(range(len(regimes)), map(spoken, regimes))
    axes.set_ylabel("F1")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return _image(figure, "The same models under four ways of choosing the test rows. The first table defines them.")


def curves(points: pd.DataFrame) -> dict[str, str] | None:
    if points.empty:
        return None
    figure, all_axes = _axes(3, 4.2)
    panels = {
        "roc": ("ROC", "False-positive rate", "Recall"),
        "precision_recall": ("Precision and recall", "Recall", "Precision"),
        "reliability": ("Reliability", "Predicted probability", "Share that are wildfire"),
    }
    for axes, (curve, (title, across, up)) in zip(all_axes, panels.items(), strict=True):
        for model, line in points[points.curve == curve].groupby("model", sort=False):
            axes.plot(line.x, line.y, linewidth=1.3, **_style(model))
        if curve != "precision_recall":
            axes.plot([0, 1], [0, 1], ":", color="#999")
        axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return _image(figure, "Each model at every threshold. The first table defines the measures.")


def importance(metrics: pd.DataFrame) -> dict[str, str] | None:
    rows = metrics[(metrics.experiment == "importance") & (metrics.metric != "group_gain_share")]
    if rows.empty:
        return None
    table = rows.pivot(index="setting", columns="metric", values="value").sort_values("gain_share")
    figure, all_axes = _axes(2, 3.6)
    for axes, metric in zip(all_axes, table.columns, strict=True):
        axes.barh(table.index, table[metric])
        axes.set_xlabel(spoken(metric))
    return _image(figure, "What LightGBM with coordinates leans on.")


def new_fires(metrics: pd.DataFrame, experiment: str) -> dict[str, str] | None:
    rows = metrics[(metrics.experiment == experiment) & (metrics.setting == "all fires")]
    rows = rows.join(rows.metric.str.extract(r"(?P<measure>.+)_at_(?P<budget>.+)")).dropna(subset="budget")
    if rows.empty:
        return None
    figure, all_axes = _axes(2, 3.8)
    titles = {"first_pass_recall": "On the first pass", "within_24h_recall": "Within 24 hours"}
    for axes, (measure, title) in zip(all_axes, titles.items(), strict=True):
        for model, line in rows[rows.measure == measure].groupby("model", sort=False):
            budget = line.budget.astype(float)
            (drawn,) = axes.plot(budget, line.value, "o-", **_style(model))
            axes.fill_between(budget, line.ci_low, line.ci_high, color=drawn.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=title, xlabel="False alarms a day", ylabel="Share of wildfires flagged", ylim=(0, 1.02))
    if rows.model.nunique() > 1:
        all_axes[0].legend(frameon=False, loc="lower right")
    return _image(
        figure,
        f"A lower threshold flags more wildfires, for more false alarms. "
        f"A false alarm is {FALSE_ALARM}. "
        "The shaded band is the 95% interval.",
    )


def confusions(cells: pd.DataFrame) -> dict[str, str] | None:
    if cells.empty:
        return None
    figure, all_axes = _axes(cells.model.nunique(), 3.3)
    names = [name.capitalize() for name in CLASSES]
    for axes, (model, some) in zip(all_axes, cells.groupby("model"), strict=True):
        counts = some.pivot(index="actual", columns="called", values="samples").to_numpy()
        axes.imshow(counts, cmap="Blues", vmax=1.8 * cells.samples.max())
        for (actual, called), count in np.ndenumerate(counts):
            axes.text(called, actual, f"{count:,.0f}", ha="center", va="center", fontsize=9)
        axes.set_xticks(range(len(names)), ["Insig.", "Small", "Med.", "Large"], fontsize=8)
        axes.set_yticks(range(len(names)), names, fontsize=8)
        axes.set(title=spoken(model), xlabel="Called", ylabel="True")
        axes.label_outer()
    return _image(
        figure,
        "How often each true size class was called each class. Right calls lie on the diagonal. "
        "'Same as today' uses no model: it calls the class that the fire has now.",
    )


def dispatch_budget(points: pd.DataFrame) -> dict[str, str] | None:
    if points.empty:
        return None
    figure, (axes,) = _axes(1, 4)
    for model, line in points.groupby("model", sort=False):
        axes.plot(line.x, line.y / 1e6, "-" if model in ("hybrid", "cross_entropy") else "--", **_style(model))
    axes.set(xlabel="Large calls allowed", ylabel="Simulated cost, $ million", ylim=0)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return _image(figure, "Cost when only so many fires may be called Large. The first table defines the policies.")
