"""Passwords and tokens, and the forms in which they are stored."""

import hashlib
import secrets
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from landloom.errors import AccountError
from landloom.project.people.persons import nickname_key

if TYPE_CHECKING:
    from pwdlib import PasswordHash

SHORTEST, LONGEST = 8, 200
DAY = 86_400


def new_token(length: int = 16) -> str:
    """Return letters that can be copied from a slip or a wall. Sixteen of them are 79 bits."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(length))


def digest(token: str) -> str:
    """Return what is stored in a token's place."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@cache
def _argon2() -> "PasswordHash":
    from pwdlib import PasswordHash

    return PasswordHash.recommended()


def _typed(password: str) -> bytes:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def hash_password(password: str, nickname: str) -> str:
    """Check a new password, and hash it. That takes a tenth of a second: hold no lock."""
    if not SHORTEST <= len(password) <= LONGEST:
        raise AccountError(f"A password has {SHORTEST} to {LONGEST} characters.", "short-password")
    plain = password.casefold()
    is_run = any(
        plain in run for run in ("01234567890", "abcdefghijkl", "qwertyuiop", "password123")
    )
    if is_run or len(set(plain)) < 3 or nickname_key(password) == nickname_key(nickname):
        raise AccountError("This password is too easy to guess. Choose another.", "weak-password")
    return _argon2().hash(_typed(password))


def is_password(password: str, hashed: str | None) -> bool:
    """Whether a password is right. Where there is none, it takes just as long to say no."""
    if hashed is None:
        _argon2().hash(_typed(password))
        return False
    return _argon2().verify(_typed(password), hashed)
