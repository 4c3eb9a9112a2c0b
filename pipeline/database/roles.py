"""Accounts for BI tools, analysts and the web app: those that read, and those that also add verdicts.

The database holds only what checks a password. The password itself is in a private file in firesift's home.
"""

import hashlib
import secrets
from itertools import count
from pathlib import Path
from urllib.parse import quote

from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.output import replacing

# PostgreSQL cuts a name at 63 bytes. This leaves room for a number.
NAME_BYTES, PERSON_LETTERS = 60, 20


def role_url(url: str, kind: str, person: str | None = None) -> str:
    """No password is ever reset. Where this home does not know that of an account, it gets an account of its own."""
    requested_as = f"{kind}_{person}" if person else kind
    with connect(url) as connection, connection.transaction():
        connection.execute("LOCK accounts IN EXCLUSIVE MODE")
        name, password = _known(connection, requested_as) or _made(connection, kind, requested_as)
        info = connection.info
        host = f"[{info.host}]" if ":" in info.host else quote(info.host, safe="")
        return f"postgresql://{quote(name)}:{password}@{host}:{info.port}/{quote(info.dbname)}"


def app_url(url: str) -> str:
    """The account in which the web app works: the one given, if it is that already."""
    with connect(url) as connection:
        if scalar(connection, "SELECT has_table_privilege('accounts', 'SELECT')"):
            return role_url(url, "app")
        if not scalar(connection, "SELECT has_table_privilege('app_users', 'SELECT')"):
            raise FiresiftError("This account cannot serve the app. Use the owner's, or firesift db url --role app.")
    return url


def keep_password(connection: Connection, name: str, password: str) -> tuple[str, str]:
    """Returns its digest, and a verifier for the server, so that the password cannot reach the server's log."""
    digest = hashlib.sha256(password.encode()).hexdigest()
    with replacing(_file(digest), 0o600) as draft:
        draft.write_text(password)
    return digest, connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()


def _file(digest: str) -> Path:
    return folder_in_home("passwords") / Path(digest).name


def _known(connection: Connection, requested_as: str) -> tuple[str, str] | None:
    connection.execute("SELECT open_accounts()")
    query = "SELECT name, password_digest FROM own_accounts WHERE requested_as = %s ORDER BY name"
    for name, digest in connection.execute(query, [requested_as]):
        if _file(digest).exists():
            return name, _file(digest).read_text()
    return None


def _made(connection: Connection, kind: str, requested_as: str) -> tuple[str, str]:
    """Roles belong to the whole server, so each is named after its database, with a number if that name is taken."""
    database = connection.info.dbname.encode()[: NAME_BYTES - len(requested_as) - 1].decode(errors="ignore")
    stem = f"{database}_{requested_as}"
    taken = {name for (name,) in connection.execute("SELECT rolname FROM pg_roles UNION SELECT name FROM accounts")}
    name = next(name for number in count(1) if (name := stem if number == 1 else f"{stem}_{number}") not in taken)
    password = secrets.token_hex(24)
    stored = [name, kind, requested_as, *keep_password(connection, name, password)]
    connection.execute("INSERT INTO accounts VALUES (%s, %s, %s, %s, %s)", stored)
    connection.execute("SELECT open_accounts()")
    if not scalar(connection, "SELECT true FROM own_accounts WHERE name = %s", name):
        raise FiresiftError(f"This account may not create the role {name}. Ask the administrator for CREATEROLE.")
    return name, password
