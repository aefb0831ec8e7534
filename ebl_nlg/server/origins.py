"""Rejecting the requests that another web site can cause a browser to send."""

import re
from collections.abc import Iterable
from http import HTTPStatus

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[(?P<address>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")


class OriginGuard:
    """ASGI middleware that accepts only a loopback Host, or one of `host_names`.

    The Host check prevents DNS rebinding. A browser omits Origin from some cross-site requests, so
    Sec-Fetch-Site is checked too. Any site may link to the page itself.
    """

    def __init__(self, app: ASGIApp, host_names: Iterable[str]) -> None:
        self._app = app
        self._host_names = {name.lower().strip("[]") for name in (*_LOOPBACK_NAMES, *host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "http" and (reason := self._describe_violation(scope)):
            handler = JSONResponse({"status": "error", "error": reason}, HTTPStatus.FORBIDDEN)
        await handler(scope, receive, send)

    def _describe_violation(self, scope: Scope) -> str | None:
        headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
        host, origin = headers.get(b"host", ""), headers.get(b"origin")
        match = _HOST.fullmatch(host)
        if not match or (match["address"] or match["name"]) not in self._host_names:
            return f"the Host {host!r} is not allowed; see --allow-host"
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return f"the Origin {origin!r} is not this server"
        is_cross_site = headers.get(b"sec-fetch-site", "none") not in ("none", "same-origin")
        if is_cross_site and scope["path"] != "/":
            return "requests from the pages of other sites are not allowed"
        return None
