"""Fill a template."""

from pathlib import Path
from typing import Any

import jinja2


def render(template: str, content: dict[str, Any]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return templates.get_template(template).render(content)
