"""Fill a page's template."""

from pathlib import Path
from typing import Any

import jinja2


def render(template: Path, content: dict[str, Any]) -> str:
    templates = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return templates.from_string(template.read_text(encoding="utf-8")).render(content)
