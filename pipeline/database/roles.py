"""Accounts for BI tools and analysts: one that reads, and one that also adds verdicts."""

import secrets
from urllib.parse import quote

import psycopg
from psycopg import sql

from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.errors import FiresiftError

GRANTS = """
GRANT USAGE ON SCHEMA firesift TO {role};
GRANT SELECT ON ALL TABLES IN SCHEMA firesift TO {role};
ALTER DEFAULT PRIVILEGES IN SCHEMA firesift GRANT SELECT ON TABLES TO {role};
REVOKE ALL ON firesift.role_passwords FROM {role};
ALTER ROLE {role} SET search_path FROM CURRENT;
"""


def role_url(url: str, kind: str) -> str:
    """The role's address. Roles belong to the whole server, so each is named after its database."""
    with connect(url) as connection, connection.transaction():
        info = connection.info
        name = f"{info.dbname[:54]}_{kind}"
        role = sql.Identifier(name)
        connection.execute("LOCK role_passwords")
        password = scalar(connection, "SELECT password FROM role_passwords WHERE name = %s", name)
        exists = scalar(connection, "SELECT true FROM pg_roles WHERE rolname = %s", name)
        if not (password and exists):
            password = password or secrets.token_hex(24)
            # The server gets a verifier, so that the password cannot reach its log.
            verifier = connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
            verb = sql.SQL("ALTER" if exists else "CREATE")
            try:
                connection.execute(sql.SQL("{} ROLE {} LOGIN PASSWORD {}").format(verb, role, verifier))
            except psycopg.errors.InsufficientPrivilege as error:
                raise FiresiftError(
                    f"This account may not create the role {name}. Ask the administrator for CREATEROLE."
                ) from error
            connection.execute("INSERT INTO role_passwords VALUES (%s, %s) ON CONFLICT DO NOTHING", [name, password])
        connection.execute(sql.SQL(GRANTS).format(role=role))
        if kind == "reviewer":
            connection.execute(sql.SQL("GRANT EXECUTE ON FUNCTION firesift.review TO {}").format(role))
        host = f"[{info.host}]" if ":" in info.host else quote(info.host, safe="")
        return f"postgresql://{quote(name)}:{password}@{host}:{info.port}/{quote(info.dbname)}"
