from typing import Any

import click

from firesift.pipeline.cli import options, wording


@click.command()
@click.option("--year", "years", type=options.YEAR, multiple=True, help="May be repeated. Default: all.")
@click.option("--only", multiple=True, metavar="EXPERIMENT", help="May be repeated, or a list with commas.")
@click.option(
    "--labels",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="The paper's rule ignores fire dates, unmapped fires and coverage.",
)
@click.option(
    "--gap-km", type=click.FloatRange(0, 1000), default=0, help="Train no nearer than this to a test block's rows."
)
@options.resamples
@options.scheduler
@options.seed
@options.database
def study(years: tuple[int, ...], only: tuple[str, ...], labels: str, **settings: Any) -> None:
    """Run the detection paper's experiments, and more, into the result tables. Run it again to resume.

    \b
    firesift study --year 2024 && firesift report
    firesift study --only regimes,leakage_audit --gap-km 50
    """
    from firesift.pipeline.studies.detection import data, runner

    names = [name.strip() for given in only for name in given.split(",")]
    result = runner.study(options.ready_url(), data.Scope(years, labels), names, progress=options.progress, **settings)
    click.echo(f"Study run {result.run_id}: {wording.fits(result.fitted, result.reused)}")
    for experiment, reasons in result.skipped.items():
        for reason in reasons:
            click.echo(f"Skipped in {experiment}: {reason}")
