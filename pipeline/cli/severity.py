import logging
import math
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firesift.models.networks.recipe import ALPHAS, BETAS, Recipe
from firesift.pipeline.cli import options, wording

if TYPE_CHECKING:
    from firesift.pipeline.studies.severity.protocol import SeverityStudied

ARCHITECTURE = click.Choice(["four_block", "small"])
COUNT = click.IntRange(1, 10_000)
matrix = click.option("--costs", metavar="NAME", help="A loaded cost matrix. Default: the active one.")


def schedule(batch: int | None) -> options.Decorator:
    return options.together(
        click.option("--epochs", type=COUNT, default=Recipe.epochs, show_default=True, help="At most."),
        click.option(
            "--patience", type=COUNT, default=Recipe.patience, show_default=True, help="Epochs to wait for a gain."
        ),
        click.option("--batch", type=COUNT, default=batch, help="Images a step. Default: 16 scenes, or 64 chips."),
        options.seed,
        options.scheduler,
    )


def _print_savings(result: "SeverityStudied") -> None:
    click.echo(f"Severity run {result.run_id}: {wording.fits(result.fitted, result.reused)}")
    click.echo("Simulated cost that the hybrid loss saves over cross-entropy, at:")
    for setting, saving in result.savings.items():
        click.echo(f"  {setting}: {saving.value:.0%} ({saving.low:.0%} to {saving.high:.0%})")


@click.group()
def severity() -> None:
    """How large fires will be, and what mistakes about that cost. All dollars are simulated."""


@severity.command()
@click.option("--source", type=click.Choice(["scenes", "chips"]), default="scenes", show_default=True)
@click.option(
    "--split",
    type=click.Choice(["fire", "year", "overlap"]),
    help="Hold out fires (the default, and the paper's), the last year, or groups of overlapping fires.",
)
@click.option("--test-year", type=options.YEAR, help="Split by year, and test on this one.")
@click.option("--seeds", type=click.IntRange(1, 100), default=1, show_default=True, help="Fits of each model.")
@click.option("--architecture", "architectures", type=ARCHITECTURE, multiple=True, default=ARCHITECTURE.choices)
@click.option("--alpha", "alphas", type=click.FloatRange(0, 1), multiple=True, default=ALPHAS, help="The grid's.")
@click.option("--beta", "betas", type=click.FloatRange(0, 1), multiple=True, default=BETAS, help="The grid's.")
@click.option(
    "--size", type=click.IntRange(16, 1024), nargs=2, default=(304, 245), metavar="H W", help="Resize scenes to this."
)
@matrix
@options.resamples
@schedule(None)
@options.database
def study(scheduler: str | None, split: str | None, batch: int | None, **given: Any) -> None:
    """Run the severity paper's experiments into the result tables. Run it again to resume.

    \b
    firesift load WildfireSpreadTS/ && firesift severity study && firesift report
    firesift severity study --source chips --test-year 2024 --seeds 3
    """
    from firesift.pipeline.studies.severity.protocol import Plan, severity_study

    if given["test_year"] and split not in (None, "year"):
        raise click.UsageError("--test-year splits by year. Leave out --split.")
    recipe = Recipe(
        batch=batch or (Recipe.batch if given["source"] == "scenes" else 64),
        **{name: given.pop(name) for name in ("epochs", "patience", "seed")},
    )
    if given["source"] == "scenes":
        # An epoch of scenes takes minutes, so each is announced.
        logging.basicConfig(format="%(message)s")
        logging.getLogger("firesift").setLevel(logging.INFO)
    plan = Plan(split=split or ("year" if given["test_year"] else "fire"), **given)
    _print_savings(severity_study(options.ready_url(), plan, recipe, scheduler, options.progress))


@severity.command()
@options.until
@click.option("--architecture", type=ARCHITECTURE, default=Recipe.architecture, show_default=True)
@schedule(64)
@options.database
def train(before: datetime | None, scheduler: str | None, **recipe: Any) -> None:
    """Fit the forecast as LightGBM and as a network with each loss, and activate the one that validates best.

    \b
    firesift severity train --until 2023-12-31 && firesift score
    """
    from firesift.pipeline.training.networks import train_and_choose

    choice = train_and_choose(options.ready_url(), Recipe(**recipe), before, scheduler, options.progress)
    click.echo(f"Log loss on {choice.days:,} held-out cluster-days:")
    for kind, loss in choice.log_losses.items():
        click.echo(f"  {kind}: {loss:.4f}")
    click.echo(f"{choice.winner} is now the active forecast, chosen on other days. Run firesift score to apply it.")


@severity.command()
@click.option("--small", type=click.IntRange(0, 10**6), default=0, help="Small responses available.")
@click.option("--medium", type=click.IntRange(0, 10**6), default=0, help="Medium responses available.")
@click.option("--large", type=click.IntRange(0, 10**6), default=0, help="Large responses available.")
@click.option(
    "--people-weight",
    type=click.FloatRange(0, 1000),
    help="At 1, sending too little costs twice as much near 10,000 people. Default: a setting, at first 0.",
)
@matrix
@options.area_and_moment
@options.database
def dispatch(
    small: int, medium: int, large: int, people_weight: float | None, costs: str | None, **filters: Any
) -> None:
    """Assign the available responses to active clusters, for the least expected cost.

    \b
    firesift severity dispatch --large 2 --medium 4 --small 10 --state Idaho
    """
    from firesift.pipeline.cli.printing import print_result
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.review import dispatch as job
    from firesift.pipeline.review.queue import Selection, standing

    if not small + medium + large:
        raise click.UsageError("Say how many responses there are, with --small, --medium or --large.")
    if people_weight and math.isnan(people_weight):
        raise click.BadParameter("give a number, such as 1.", param_hint="--people-weight")
    url, selection = options.ready_url(), Selection(everything=True, **filters)
    with connect(url) as connection:
        heading = wording.standing(standing(connection, selection))
        plan = job.dispatch(connection, [small, medium, large], selection, costs, people_weight)
    options.progress(f"{heading}\n{wording.assignment(plan)}")
    print_result(url, plan.query, sys.stdout)


@severity.command()
@click.argument("name", required=False)
@click.option("--use", is_flag=True, help="Make it the active matrix, for the queue, dispatch and training.")
@options.database
def costs(name: str | None, use: bool) -> None:
    """Print a cost matrix, by default the active one. Load your own from a file like this output.

    \b
    firesift severity costs > agency.csv
    firesift load agency.csv && firesift severity costs agency --use
    """
    from firesift.models.forecast.policies import CLASSES
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.database.costs import activate, read_matrix

    with connect(options.ready_url()) as connection:
        name, dollars = read_matrix(connection, name)
        if use:
            activate(connection, name)
    options.progress(f"{name}{' is now active' if use else ''}. Simulated dollars, for each true class and call:")
    click.echo(",".join(["actual", *CLASSES]))
    for actual, row in zip(CLASSES, dollars, strict=True):
        click.echo(",".join([actual, *(f"{cost:.15g}" for cost in row)]))


@severity.command()
@options.output("firesift-demo.html")
@options.database
def demo(output: Path) -> None:
    """The paper's whole protocol on small simulated scenes, in the demo's database. It takes a few minutes."""
    from firesift.pipeline.demo import scenes as simulate
    from firesift.pipeline.home import folder_in_home
    from firesift.pipeline.load.job import load
    from firesift.pipeline.report.page import write_report
    from firesift.pipeline.studies.severity import protocol
    from firesift.pipeline.training import tensorflow

    tensorflow.require()
    click.get_current_context().meta["firesift.demo"] = True
    url, folder, size = options.ready_url(), folder_in_home("simulated-scenes"), (32, 32)
    simulate.write_scenes(folder, fires=40, size=size)
    load(url, [folder])
    _print_savings(protocol.severity_study(url, protocol.Plan(size=size), Recipe(epochs=12), progress=options.progress))
    write_report(url, output)
    click.echo(
        f"These scenes are simulated: they show how the protocol works, not which loss is best.\nReport: {output}"
    )
