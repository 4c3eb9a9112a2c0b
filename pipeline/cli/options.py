"""Options that mean the same in every command, and the database that they choose."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import wording
from firesift.pipeline.home import default_home, named_url
from firesift.pipeline.load.formats import RASTER_KINDS, TABLE_KINDS
from firesift.pipeline.review.positions import GREATEST_RADIUS_KM, is_box

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
METRES_PER = {"m": 1, "km": 1000, "mi": 1609.344}


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        context.meta[f"firesift.{option.name}"] = value


def chosen(name: str) -> Any:
    return click.get_current_context().meta.get(f"firesift.{name}")


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


database = together(
    click.option(
        "--database-url",
        metavar="URL",
        expose_value=False,
        callback=_remember,
        help="A PostGIS to use instead of the embedded one. Default: $FIRESIFT_DATABASE_URL.",
    ),
    click.option("--demo", is_flag=True, expose_value=False, callback=_remember, help="Use the demo's simulated data."),
)


def given_url() -> str | None:
    return chosen("database_url") or named_url()


def is_embedded() -> bool:
    return not given_url()


def ready_url(fresh_demo: bool = False) -> str:
    """The chosen database, running and migrated."""
    from firesift.pipeline.database.ready import ready

    return ready(given_url(), bool(chosen("demo")), fresh_demo)


@contextmanager
def head_start() -> Iterator[bool]:
    """If there is no database yet, another process makes it meanwhile. Gives whether that is so.

    Its failures are left for ready_url() to meet again and report.
    """
    if given_url() or chosen("demo") or any(default_home().glob("*")):
        yield False
        return
    import subprocess

    command = [sys.executable, "-P", "-m", "firesift.pipeline.database.ready"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
        yield True


def secret(prompt: str, confirm: bool = False) -> str:
    """Typed unseen or piped in, so that neither the shell's history nor the list of processes has it."""
    if sys.stdin.isatty():
        return click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def progress(message: object) -> None:
    click.echo(str(message), err=True)


def progress_of_load(result: Any) -> None:
    progress(wording.loaded(result))


def _day_end(_context: click.Context, _option: click.Parameter, day: datetime | None) -> datetime | None:
    return day and day.replace(tzinfo=UTC) + timedelta(days=1)


def _column_names(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it like frp=power_mw.")
    return dict(pair.split("=", 1) for pair in pairs)


YEAR = click.IntRange(2012, 2200)
DAY = click.DateTime(["%Y-%m-%d"])

date_order = click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 01/02/2024.")
columns = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="OURS=YOURS",
    callback=_column_names,
    help="Your name for a column, such as frp=power_mw. May be repeated.",
)
layer = click.option("--layer", metavar="NAME", help="The one layer, sheet or zipped file to read. Default: all.")
reading = together(
    click.option(
        "--as",
        "kind",
        type=click.Choice(TABLE_KINDS + RASTER_KINDS),
        help="What the files hold, where it cannot be told.",
    ),
    date_order,
    click.option("--crs", help="The coordinate system of files that name none, such as EPSG:3310."),
    click.option(
        "--legend",
        type=click.Choice(["igbp", "nlcd", "worldcover", "other"]),
        help="A land-cover raster's classes. Default: told from its values.",
    ),
    columns,
    layer,
    click.option(
        "--type",
        "fire_type",
        type=click.Choice(["wildfire", "prescribed"]),
        help="What fire records are that do not say so themselves.",
    ),
)

seed = click.option(
    "--seed", type=click.IntRange(0, 2**30), default=42, show_default=True, help="The same seed gives the same result."
)

resamples = click.option(
    "--resamples", type=click.IntRange(20, 100_000), default=1000, show_default=True, help="For intervals."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster.")
until = click.option(
    "--until", "before", type=DAY, metavar="DATE", callback=_day_end, help="The last day (UTC) to learn from."
)

training = together(
    until,
    click.option(
        "--features",
        "model_kind",
        type=click.Choice(["context", "paper"]),
        default="context",
        show_default=True,
        help="The full causal context, or the detection paper's recommended inputs.",
    ),
    click.option(
        "--alarm-budget",
        type=click.FloatRange(0, 10_000),
        default=5,
        show_default=True,
        help="False alarms a day per million square miles that the review tier may spend on new fires.",
    ),
    click.option("--force", is_flag=True, help="Activate the model even if the active one does better."),
    seed,
)


def output(default: str | None, required: bool = False) -> Decorator:
    path = click.Path(dir_okay=False, writable=True, path_type=Path)
    # click takes a default of None for a value that was given.
    given: dict[str, Any] = {"required": True} if required else {"default": default, "show_default": True}
    return click.option("--output", "-o", type=path, help="The file to write.", **given)


def box(name: str, meaning: str) -> Decorator:
    def check(_context: click.Context, _option: click.Parameter, edges: tuple[float, ...] | None) -> Any:
        if edges and not is_box(*edges):
            raise click.BadParameter("give west, south, east and north, in that order, like -122.5 39.5 -121 40.6.")
        return edges

    return click.option(name, type=float, nargs=4, metavar="W S E N", callback=check, help=meaning)


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise click.BadParameter("write it like 2024-07-25T21:00, in UTC unless it names a zone.") from None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


def _period_end(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    """The first moment that is too late: after all of a day, or after a time."""
    if not (moment := _moment(context, option, text)):
        return None
    is_day = len(text or "") <= len("2024-07-25")
    return min(moment, datetime(9000, 1, 1, tzinfo=UTC)) + (timedelta(days=1) if is_day else timedelta(microseconds=1))


def _metres(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    written = re.fullmatch(rf"(\d+\.?\d*|\.\d+) *({'|'.join(METRES_PER)})?", text.strip().lower())
    metres = float(written[1]) * METRES_PER[written[2] or "km"] if written else 0
    if not 0 < metres <= GREATEST_RADIUS_KM * METRES_PER["km"]:
        raise click.BadParameter(f"give a distance of up to {GREATEST_RADIUS_KM} km, like 25km or 10mi.")
    return metres


tiers = click.option(
    "--tier", "tiers", type=click.Choice(["high", "review", "low"]), multiple=True, help="May be repeated."
)
everything = click.option(
    "--all", "everything", is_flag=True, help="Also low, known, confirmed and dismissed clusters."
)

area = together(
    click.option("--state", "states", multiple=True, help="A state's code or name. May be repeated."),
    click.option("--county", "counties", multiple=True, help="Like 'Butte, CA', or a FIPS code. May be repeated."),
    click.option(
        "--near", multiple=True, metavar="PLACE", help="A town like 'Paradise, CA', or LAT,LON. May be repeated."
    ),
    click.option(
        "--radius", "radius_m", metavar="DISTANCE", callback=_metres, help="How near, like 10mi. Default: 25km."
    ),
    box("--box", "Only what touches these degrees."),
    click.option("--in-us", is_flag=True, help="Leave out Canada and Mexico, beyond some 30 miles."),
    click.option(
        "--within",
        "boundary",
        type=click.Path(exists=True, path_type=Path),
        help="Only what touches this file's polygons.",
    ),
    click.option("--crs", help="That file's coordinate system, if it names none."),
)
area_and_moment = together(
    area, click.option("--as-of", metavar="TIME", callback=_moment, help="The list as it stood then.")
)


def _web_address(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?/?", text, re.ASCII | re.IGNORECASE):
        raise click.BadParameter("give a scheme and a host with no path, like https://fires.example.org.")
    return re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", text.lower().rstrip("/")) if text else None


public_url = click.option(
    "--public-url",
    metavar="URL",
    envvar="FIRESIFT_PUBLIC_URL",
    show_envvar=True,
    callback=_web_address,
    help="The address at which people reach the web app. Alerts link to it.",
)


def _webhook(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and not text.startswith(("http://", "https://")):
        raise click.UsageError("--webhook must be an http or https address.")
    return text


watching = together(
    click.option(
        "--every",
        "minutes",
        type=click.FloatRange(1, 1440),
        default=15,
        show_default=True,
        help="Minutes between fetches of the feeds, the fire records, the weather and the tiles.",
    ),
    click.option(
        "--webhook", envvar="FIRESIFT_WEBHOOK", show_envvar=True, callback=_webhook, help="Post each escalation here."
    ),
    public_url,
)

period = together(
    click.option("--since", metavar="TIME", callback=_moment, help="The first day or time (UTC)."),
    click.option("--until", "before", metavar="TIME", callback=_period_end, help="The last day or time (UTC)."),
)
