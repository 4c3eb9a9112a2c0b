import re
import shlex
from pathlib import Path

import click

from firesift.pipeline.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)]


def test_every_documented_query_gives_rows(season):
    season.ok("load", season.text("latitude,longitude,acq_date,acq_time,satellite,frp\n43,-116,2025-07-25,2000,N,900"))
    season.rows("UPDATE cluster_store SET probability = 1")
    season.ok("score")
    assert len(blocks("sql")) == 10
    for query in blocks("sql"):
        assert season.rows(query), query


def test_every_documented_command_parses():
    lines = [line for block in blocks("sh") for line in re.split("\n|&&", block)]
    commands = [words[1:] for line in lines if (words := shlex.split(line, comments=True))[:1] == ["firesift"]]
    assert len(commands) > 10
    for name, *arguments in commands:
        main.commands[name].make_context(name, arguments, click.Context(main))
