"""Fill a page's template."""

from pathlib import Path
from typing import Any

import jinja2


def render(template: Path, content: dict[str, Any]) -> str:
    folder = jinja2.FileSystemLoader(template.parent)
    templates = jinja2.Environment(loader=folder, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return templates.get_template(template.name).render(content)
