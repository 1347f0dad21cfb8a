"""The secret that keeps other accounts on this computer out of the dashboard.

The printed address holds it, and a browser that has come by that address keeps it as a cookie.
"""

import hashlib
import secrets
from html import escape
from urllib.parse import urlencode

from itsdangerous import BadSignature, TimestampSigner
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

SECRET_VARIABLE = "TDSCORE_SECRET"
HEALTH_PATH = "/_stcore/health"
_PARAMETER = "secret"
_TICKET_SECONDS = 300
_COOKIE_SECONDS = 365 * 24 * 3600
_REFUSAL = (
    "<!doctype html><meta charset=utf-8><title>tdscore</title>"
    '<body style="font-family: sans-serif; max-width: 36em; margin: 4em auto">'
    "<h1>These studies are private</h1>"
    "<p>Open the whole address that tdscore printed when it started, or run <code>tdscore</code> "
    "again, which opens it. This browser then remembers it."
)


def address_with(address: str, secret: str) -> str:
    return f"{address}/?{urlencode({_PARAMETER: secret})}"


def ticket_for(secret: str) -> str:
    """Return a stand-in for the secret that lets one browser in, once and soon.

    Other accounts can read the command that opens a browser, so that must not hold the secret.
    """
    return TimestampSigner(secret).sign(secrets.token_urlsafe(8)).decode()


class RequireSecret:
    """ASGI middleware that refuses pages, uploads, downloads and sessions to all others."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._secret = app, secret
        # Cookies know no ports, and another folder's tdscore may be running beside this one.
        self._cookie = f"tdscore-{hashlib.sha256(secret.encode()).hexdigest()[:12]}"
        self._used_tickets: set[bytes] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == HEALTH_PATH
        answer = self._app if is_open else self._answer_to(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer_to(self, request: HTTPConnection) -> ASGIApp:
        is_known = self._is_the_secret(request.cookies.get(self._cookie, ""))
        if request.scope["type"] == "websocket":
            return self._app if is_known else WebSocketClose()
        if (given := request.query_params.get(_PARAMETER)) is not None and (
            self._is_the_secret(given) or self._takes_ticket(given) or is_known
        ):
            return self._welcome(request)
        return self._app if is_known else HTMLResponse(_REFUSAL, 403)

    def _is_the_secret(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self._secret.encode())

    def _takes_ticket(self, given: str) -> bool:
        try:
            ticket = TimestampSigner(self._secret).unsign(given, max_age=_TICKET_SECONDS)
        except BadSignature:
            return False
        is_unused = ticket not in self._used_tickets
        self._used_tickets.add(ticket)
        return is_unused

    def _welcome(self, request: HTTPConnection) -> Response:
        """Set the cookie, and go on to the same address without the secret."""
        onward = escape(str(request.url.remove_query_params(_PARAMETER)))
        page = f'<!doctype html><meta http-equiv="refresh" content="0; url={onward}">'
        headers = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
        response = HTMLResponse(page, headers=headers)
        response.set_cookie(self._cookie, self._secret, _COOKIE_SECONDS, httponly=True)
        return response
