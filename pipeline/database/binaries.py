"""PostgreSQL and PostGIS programs for the embedded server, installed from conda-forge into a cache."""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from firesift.pipeline.errors import FiresiftError

# Stored data opens only under the major version that wrote it.
POSTGRES_MAJOR = 18
POSTGIS = "postgis 3.6.*"
PLATFORMS = {("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "x86_64"), ("darwin", "arm64")}
USE_COMPOSE = "Start the database in docker-compose.yml, or any PostGIS, and set FIRESIFT_DATABASE_URL."


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def is_supported() -> bool:
    return (sys.platform, platform.machine()) in PLATFORMS


def cache_folder() -> Path:
    """Root's own cache is closed to the account that runs the server, so root uses the machine's."""
    default = platformdirs.site_cache_dir if is_root() else platformdirs.user_cache_dir
    return Path(os.environ.get("FIRESIFT_CACHE") or default("firesift")).resolve()


def client(program: str, major: int) -> str:
    """A program of the server's own major version, because an older server cannot read a newer one's dumps."""
    for found in filter(None, [f"/usr/lib/postgresql/{major}/bin/{program}", shutil.which(program)]):
        with suppress(OSError):
            if f") {major}." in subprocess.run([found, "--version"], capture_output=True, text=True).stdout:
                return found
    if not is_supported():
        raise FiresiftError(f"This needs PostgreSQL {major}'s {program} on the PATH. Install its client programs.")
    return str(programs(major) / program)


def programs(major: int = POSTGRES_MAJOR) -> Path:
    """The folder that holds initdb, pg_ctl and psql, installed on first use."""
    if not is_supported():
        raise FiresiftError(f"There is no embedded PostGIS for {sys.platform} on {platform.machine()}. {USE_COMPOSE}")
    prefix = cache_folder() / f"postgres-{major}"
    complete = prefix / "complete"
    if not complete.exists():
        # These are public programs, and the server's account must be able to run them.
        umask = os.umask(0o022)
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.with_suffix(".lock")):
                if not complete.exists():
                    print(f"Installing the database into {prefix} (once, up to 100 MB)", file=sys.stderr)
                    asyncio.run(_install(prefix, [f"postgresql {major}.*", *[POSTGIS] * (major == POSTGRES_MAJOR)]))
                    complete.touch()
        finally:
            os.umask(umask)
    return prefix / "bin"


async def _install(prefix: Path, packages: list[str]) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())[:200]
        raise FiresiftError(f"Could not install PostGIS ({cause}). Check the network. Or: {USE_COMPOSE}") from error
