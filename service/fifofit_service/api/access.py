"""Who may use the server."""

import hashlib
import ipaddress
import re
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import Request

from fifofit import DesignError
from fifofit_service.api.problems import Refusal

LOCAL_OWNER = ""
_TOKEN = re.compile(r"[!-~]{16,}")
_MAKE_ONE = "Write a line NAME TOKEN for each user; `openssl rand -hex 24` makes a token."


class Tokens:
    """Bearer tokens by owner. An owner keeps its jobs when its token is replaced."""

    def __init__(self, path: Path) -> None:
        def fault(cause: str, line: int = 0) -> DesignError:
            place = f"{path}:{line}" if line else str(path)
            return DesignError(code="bad-setting", place=place, cause=cause, remedy=_MAKE_ONE)

        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise fault(f"The tokens file cannot be read: {error}.") from None
        self._owners: dict[str, str] = {}
        for number, line in enumerate(lines, 1):
            words = re.sub(r"(^|\s)#.*", "", line).split()
            if not words:
                continue
            if len(words) > 2 or not _TOKEN.fullmatch(words[-1]):
                raise fault("Expected a name and a token of 16 or more ASCII characters.", number)
            if (digest := _digest(words[-1])) in self._owners:
                raise fault("This token is on an earlier line too.", number)
            self._owners[digest] = words[0] if len(words) == 2 else f"token {digest[:16]}"
        if not self._owners:
            raise fault("The tokens file holds no token.")

    def owner(self, token: str | None) -> str:
        if token and (owner := self._owners.get(_digest(token))):
            return owner
        raise Refusal(
            401,
            "unauthorized",
            "The token is not one of this server's." if token else "This server needs a token.",
            "Send Authorization: Bearer TOKEN. The command and the client read FIFOFIT_TOKEN.",
        )


def _digest(token: str) -> str:
    """Tokens are looked up by digest, so that the time taken tells nothing of them."""
    return hashlib.sha256(token.encode()).hexdigest()


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_local(request: Request, own_host: str) -> None:
    """Keep web pages off a server that has no tokens, as a browser can reach loopback."""
    host = request.headers.get("host", "localhost").lower()
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name) and name != own_host.lower():
        cause = "A server without tokens answers only to localhost and loopback addresses."
        raise Refusal(403, "forbidden-host", cause, "Start it with --tokens-file.", "Host")
    if request.headers.get("origin", f"//{host}").lower().partition("//")[2] != host:
        cause = "A server without tokens does not answer other sites' pages."
        raise Refusal(403, "forbidden-origin", cause, "Use its own dashboard.", "Origin")
