"""The PostGIS server that firesift runs by itself, on loopback, behind a generated password."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg
from filelock import FileLock
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from firesift.pipeline.database import binaries
from firesift.pipeline.database.connection import create_database
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.output import replacing

USER = DATABASE = "firesift"
SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
shared_buffers = 256MB
max_wal_size = 4GB
wal_buffers = 32MB
wal_level = minimal
max_wal_senders = 0
default_toast_compression = lz4
random_page_cost = 1.1
work_mem = 32MB
jit = off
"""
# A killed command's query then ends at once, instead of holding its locks until it is done.
OPTIONS = "-c client_connection_check_interval=1s"


@dataclass(frozen=True)
class Server:
    home: Path

    @property
    def data(self) -> Path:
        return self.home / "postgres"

    @property
    def access_file(self) -> Path:
        return self.home / "access.json"

    def start(self) -> str:
        """Create and start whatever is missing, and return the database's URL."""
        if not (self._postmaster() and self._answers()):
            with self._lock():
                if not self.data.exists():
                    self._initialise()
                self._launch()
                self._create()
        return self._url()

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        with self._lock():
            running = self._postmaster() is not None
            if running:
                _run(self.data, "pg_ctl", "stop", "--mode=fast", "--timeout=600")
            return running

    def _lock(self) -> FileLock:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.home / "server.lock", mode=0o600)

    def _access(self) -> dict[str, Any]:
        return json.loads(self.access_file.read_text())

    def _save_access(self, password: str, port: int) -> None:
        with replacing(self.access_file, 0o600) as draft:
            draft.write_text(json.dumps({"password": password, "port": port}))

    def _url(self, database: str = DATABASE) -> str:
        access = self._access()
        return f"postgresql://{USER}:{access['password']}@127.0.0.1:{access['port']}/{database}"

    def _answers(self) -> bool:
        try:
            psycopg.connect(self._url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True

    def _postmaster(self) -> psutil.Process | None:
        """The live server. After a reboot the recorded process id may belong to anything."""
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            pid, _, _, port, *_ = (self.data / "postmaster.pid").read_text().splitlines()
            process = psutil.Process(int(pid))
            if process.name() == "postgres" and process.cmdline()[-2:] == ["-p", port]:
                return process
        return None

    def _initialise(self) -> None:
        """Build the data folder aside and rename it, so that a crash never leaves half of one."""
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        password = secrets.token_hex(24)
        self._save_access(password, _free_port())
        with tempfile.TemporaryFile("w+", dir=self.home) as secret:
            secret.write(password)
            secret.seek(0)
            if account := _account():
                for target in (draft, secret.fileno()):
                    os.chown(target, account["user"], account["group"])
            options = ["--auth=scram-sha-256", "--pwfile=/dev/stdin", "--encoding=UTF8", "--no-locale"]
            _run(draft, "initdb", f"--username={USER}", *options, stdin=secret)
        with (draft / "postgresql.conf").open("a") as settings:
            settings.write(SETTINGS)
        draft.rename(self.data)

    # After a crash, the old server's children hold its shared memory for a moment.
    @retry(retry=retry_if_exception_type(FiresiftError), stop=stop_after_delay(15), wait=wait_fixed(0.5), reraise=True)
    def _launch(self) -> None:
        if self._postmaster():
            return
        access = self._access()
        port = _free_port(access["port"])
        if port != access["port"]:
            self._save_access(access["password"], port)
        self._disown_pid_file()
        _run(self.data, "pg_ctl", "start", "--log=server.log", "--timeout=600", f"--options={OPTIONS} -p {port}")

    def _disown_pid_file(self) -> None:
        """Put an impossible process id in a stale lock file.

        Postgres would refuse to start if another process had taken the old id. The rest of the file stays, because
        Postgres uses it to check that no child of the old server is still writing.
        """
        with suppress(FileNotFoundError):
            lock = self.data / "postmaster.pid"
            lock.write_text("\n".join([str(2**31 - 1), *lock.read_text().split("\n")[1:]]))

    # A server that is replaying its log refuses connections until it is done.
    @retry(
        retry=retry_if_exception_type(psycopg.errors.OperationalError),
        stop=stop_after_delay(120),
        wait=wait_fixed(0.3),
        reraise=True,
    )
    def _create(self) -> None:
        self._launch()
        with psycopg.connect(self._url("postgres"), autocommit=True) as admin:
            create_database(admin, DATABASE)


def _free_port(preferred: int = 0) -> int:
    """The same port as last time where possible, so that connections saved in BI tools keep working."""
    try:
        with socket.create_server(("127.0.0.1", preferred)) as listener:
            return listener.getsockname()[1]
    except OSError:
        if not preferred:
            raise
        return _free_port()


def _account() -> dict[str, Any]:
    """Who runs the server, as arguments of subprocess.run. Postgres refuses to run as root."""
    if not binaries.is_root():
        return {}
    if not (account := _existing_account()):
        # Two useradds at once both succeed, and the second changes the id that the first gave out.
        with FileLock(binaries.programs() / "account.lock"), suppress(OSError):
            if not _existing_account():
                command = ["useradd", "--system", "--no-create-home", "--shell=/usr/sbin/nologin", USER]
                subprocess.run(command, capture_output=True, env={"PATH": "/usr/sbin:/sbin:/usr/bin"})
        if not (account := _existing_account()):
            raise FiresiftError(
                f"PostgreSQL cannot run as root, and the account '{USER}' could not be added for it. "
                "Add that account, or run firesift as an ordinary user."
            )
    return account


def _existing_account() -> dict[str, Any] | None:
    import pwd

    try:
        entry = pwd.getpwnam(USER)
    except KeyError:
        return None
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


def _run(directory: Path, program: str, *arguments: str, stdin: Any = subprocess.DEVNULL) -> None:
    account = _account()
    # The server's account enters its folder as root's child, so the folders above it can stay closed.
    data = Path("/proc/self/cwd") if account else directory
    programs = binaries.programs()
    command = [str(programs / program), f"--pgdata={data}", *arguments]
    # A server outlives the command, and must not keep the secrets of its environment.
    environment = {"PATH": os.defpath, "LC_ALL": "C", "PROJ_DATA": str(programs.parent / "share/proj")}
    try:
        done = subprocess.run(
            command, cwd=directory, env=environment, stdin=stdin, capture_output=True, text=True, **account
        )
    except PermissionError as error:
        raise FiresiftError(
            f"The server's account cannot run {programs / program}. Set FIRESIFT_CACHE to a folder that it can read."
        ) from error
    if done.returncode:
        log = directory / "server.log"
        lines = (log.read_text(errors="replace") if log.exists() else done.stderr).strip().splitlines()
        cause = next((line for line in reversed(lines[-10:]) if "FATAL" in line or "error" in line), done.stderr)
        raise FiresiftError(f"The embedded database in {directory} failed: {' '.join(cause.split())}")
