"""Who is asking: the holder of the token, or a named user."""

import hmac
import secrets
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from anyio import Lock, to_thread
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPBearer
from limits import parse, storage, strategies
from pydantic import BaseModel, Field

from firesift.pipeline.web.live import Live, Revisions
from firesift.pipeline.web.users import User, plain_login, read_users

# Wrong passwords. The first is low and the second high, so that a stranger cannot easily lock an officer out.
FOR_LOGIN_FROM_CLIENT, FOR_LOGIN, FROM_CLIENT = parse("5/15 minutes"), parse("50/hour"), parse("30/15 minutes")


@dataclass(frozen=True)
class Visitor:
    name: str
    role: str


class Gate:
    def __init__(self, live: Live, key: str, token: str, token_holder: str) -> None:
        self._key, self._token, self._token_holder = key, token, Visitor(token_holder, "reviewer")
        self._failures = strategies.MovingWindowRateLimiter(storage.MemoryStorage())
        # One at a time, because a hash takes 64 MB, and so that guesses sent at once are counted.
        self._checking = Lock()
        self._proven: dict[str, str] = {}
        self._live = live
        self.users: dict[str, User] = {}
        live.preparations.append(self._keep_users)

    async def visitor(self, request: Request) -> Visitor | None:
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._token_holder if self._is_token(credentials.strip()) else None
        if scheme.lower() == "basic":
            with suppress(ValueError):
                login, _, password = b64decode(credentials, validate=True).decode().partition(":")
                user = await self._checked(request, login, password)
                return Visitor(user.name, user.role) if user else None
        if not (session := request.session):
            return None
        # A change renews the cookie, so a screen that stays open stays signed in.
        if session.get("used_on") != (today := date.today().isoformat()):
            session["used_on"] = today
        return self._signed_in(session["login"], session["seal"])

    async def sign_in(self, request: Request, token: str | None, login: str, password: str) -> bool:
        """The cookie holds a seal of the secret, so it dies with a changed token, a new password or a removal."""
        if token is not None and self._is_token(token.strip()):
            request.session.update(login=None, seal=self._seal(self._token))
        elif token is None and (user := await self._checked(request, login, password)):
            request.session.update(login=user.login, seal=self._seal(user.password_hash))
        else:
            return False
        return True

    def _signed_in(self, login: str | None, seal: str) -> Visitor | None:
        if login is None:
            return self._token_holder if seal == self._seal(self._token) else None
        user = self.users.get(login)
        return Visitor(user.name, user.role) if user and seal == self._seal(user.password_hash) else None

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode(errors="replace"))

    def _seal(self, secret: str) -> str:
        return hmac.new(self._key.encode(), secret.encode(errors="replace"), "sha256").hexdigest()

    async def _checked(self, request: Request, typed_login: str, password: str) -> User | None:
        login, client = plain_login(typed_login), request.client.host if request.client else ""
        limits = {FOR_LOGIN_FROM_CLIENT: [login, client], FOR_LOGIN: [login], FROM_CLIENT: [client]}
        async with self._checking:
            if not all(self._failures.test(limit, *keys) for limit, keys in limits.items()):
                raise HTTPException(429, "Too many wrong passwords. Wait 15 minutes.")
            user = self.users.get(login)
            # A GIS sends its password with every tile.
            proof = self._seal(f"{user and user.password_hash} {password}")
            if self._proven.get(login) == proof or await to_thread.run_sync(_matches, user, password):
                self._proven[login] = proof
                return user
            for limit, keys in limits.items():
                self._failures.hit(limit, *keys)
        return None

    async def _keep_users(self, revisions: Revisions) -> None:
        self.users = await self._live.run("upkeep", read_users)


def _matches(user: User | None, password: str) -> bool:
    """An unknown login takes as long as a known one."""
    with suppress(VerificationError):
        if user:
            return PasswordHasher().verify(user.password_hash, password.encode(errors="replace"))
        PasswordHasher().hash(password.encode(errors="replace"))
    return False


async def anyone(request: Request) -> Visitor | None:
    return await request.app.state.gate.visitor(request)


async def admitted(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> Visitor:
    if not (visitor := await anyone(request)):
        raise HTTPException(401, "Sign in, or send the token as Authorization: Bearer.", {"WWW-Authenticate": "Bearer"})
    return visitor


async def reviewer(visitor: Annotated[Visitor, Depends(admitted)]) -> Visitor:
    if visitor.role != "reviewer":
        raise HTTPException(403, "A viewer cannot give verdicts or write notes.")
    return visitor


class Credentials(BaseModel):
    token: str | None = None
    login: str = Field("", max_length=200)
    password: str = ""


router = APIRouter(prefix="/api/session", tags=["session"])


@router.post("")
async def sign_in(request: Request, given: Credentials) -> None:
    """With the token, or with a login and password. It sets a cookie."""
    if not await request.app.state.gate.sign_in(request, given.token, given.login, given.password):
        raise HTTPException(401, "That token is wrong." if given.token else "That login or password is wrong.")


@router.delete("")
async def sign_out(request: Request) -> None:
    request.session.clear()
