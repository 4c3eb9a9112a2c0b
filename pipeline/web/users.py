"""The people who may sign in to the app. The database keeps only a hash of each password."""

import re
from dataclasses import dataclass

from argon2 import PasswordHasher

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError

LOGIN = re.compile(r"[a-z0-9_.@+-]{1,64}")
PASSWORD_LETTERS = range(10, 257)
NAME_LETTERS = 80


@dataclass(frozen=True)
class User:
    login: str
    name: str
    """What their verdicts are signed with."""
    role: str
    password_hash: str


def plain_login(typed: str) -> str:
    return typed.strip().lower()


def read_users(connection: Connection) -> dict[str, User]:
    rows = connection.execute("SELECT login, name, role, password_hash FROM app_users ORDER BY login")
    return {row[0]: User(*row) for row in rows}


def add(connection: Connection, login: str, name: str, role: str, password: str) -> None:
    if not LOGIN.fullmatch(login):
        raise FiresiftError("A login has up to 64 plain letters, digits and _.@+- signs. Give the rest with --name.")
    if not (name.strip() and name.isprintable() and len(name) <= NAME_LETTERS):
        raise FiresiftError(f"A name has up to {NAME_LETTERS} printable characters.")
    row = [login, name.strip(), role, _hashed(password)]
    if not connection.execute("INSERT INTO app_users VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING", row).rowcount:
        raise FiresiftError(f"There is a user {login} already. To change their name or role, remove them first.")


def set_password(connection: Connection, login: str, password: str) -> None:
    _change(connection, "UPDATE app_users SET password_hash = %s WHERE login = %s", _hashed(password), login)


def remove(connection: Connection, login: str) -> None:
    _change(connection, "DELETE FROM app_users WHERE login = %s", login)


def _change(connection: Connection, statement: str, *values: str) -> None:
    if not connection.execute(statement, values).rowcount:
        raise FiresiftError(f"There is no user {values[-1]}. See them with: firesift users list")


def _hashed(password: str) -> str:
    if len(password) not in PASSWORD_LETTERS:
        raise FiresiftError(f"A password has from {PASSWORD_LETTERS[0]} to {PASSWORD_LETTERS[-1]} characters.")
    return PasswordHasher().hash(password)
