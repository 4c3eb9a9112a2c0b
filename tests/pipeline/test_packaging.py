import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_wheel_gets_every_file_of_the_source_folders():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = [
        ROOT / settings["package-dir"].get(name, name.removeprefix("firesift.").replace(".", "/"))
        for name in settings["packages"]
    ]
    patterns = ["*.py", *settings["package-data"]["*"]]
    packed = {path for folder in folders for pattern in patterns for path in folder.glob(pattern)}
    source = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    left_out = {path for path in source - packed if not {"__pycache__", ".ruff_cache", "ruff.toml"} & set(path.parts)}
    assert left_out == set()
