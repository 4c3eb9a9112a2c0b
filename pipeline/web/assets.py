"""The page's own files, and MapLibre's from its package. None holds any data."""

from importlib.metadata import distribution
from pathlib import Path

from firesift.pipeline.templates import render
from firesift.pipeline.web.backdrop import FOR_THE_MAP, FOR_THE_SKETCH, backdrop

HERE = Path(__file__).parent
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml"}
STYLES = ["maplibre-gl.css", "theme.css", "frame.css", "list.css", "entry.css", "map.css", "pages.css"]


def assets() -> dict[str, str]:
    """The text of each, by name."""
    # Importing that package would take longer than starting the server.
    library = Path(str(distribution("maplibre").locate_file("maplibre/srcjs")))
    paths = [*sorted((HERE / "static").iterdir()), library / "maplibre-gl.js", library / "maplibre-gl.css"]
    found = {path.name: path.read_text(encoding="utf-8") for path in paths if path.suffix in MEDIA_TYPES}
    found["app.css"] = "\n".join(found.pop(name) for name in STYLES)
    return found | {"backdrop.json": backdrop(*FOR_THE_MAP), "sketch.json": backdrop(*FOR_THE_SKETCH)}


def modules(found: dict[str, str]) -> list[str]:
    return [name for name in found if name.endswith(".js") and name != "maplibre-gl.js"]


def page(found: dict[str, str], snapshot: dict[str, str] | None = None) -> str:
    return render(HERE / "page.html", {"modules": modules(found), "snapshot": snapshot})
