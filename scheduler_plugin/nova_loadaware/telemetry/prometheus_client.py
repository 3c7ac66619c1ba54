"""The one way in which the plugin and the kit ask Prometheus anything."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from nova_loadaware import native
from nova_loadaware.options import Settings
from nova_loadaware.samples import SlowAnswerError, TelemetryError

NOT_A_RESULT = "answered with something other than a query result"


class QueryRejectedError(TelemetryError):
    """One query is at fault; others may still work."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"rejected a query: {cause!r}")
        self.cause = cause


class Client:
    """Uses the options prometheus_url, _username, _password, _ca_file and _timeout."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = (settings.prometheus_url or "").rstrip("/")
        self.name = f"Prometheus at {self._url}" if self._url else "Prometheus"

    def deadline(self) -> float:
        return time.monotonic() + self._settings.prometheus_timeout

    def get(self, endpoint: str, parameters: Mapping[str, Any], deadline: float | None = None) -> Any:
        """Return the "data" of /api/v1/ENDPOINT, or raise TelemetryError. `deadline` is a monotonic time."""
        if not self._url:
            raise TelemetryError("has no address: set [loadaware] prometheus_url")
        request = urllib.request.Request(
            f"{self._url}/api/v1/{endpoint}?{urllib.parse.urlencode(parameters, doseq=True)}"
        )
        if self._settings.prometheus_username:
            login = f"{self._settings.prometheus_username}:{self._settings.prometheus_password or ''}"
            request.add_unredirected_header(
                "Authorization", f"Basic {base64.b64encode(login.encode()).decode()}"
            )
        status, body = self._exchange(request, deadline or self.deadline())
        if status != HTTPStatus.OK:
            raise _refusal(status, body)
        try:
            return json.loads(body)["data"]
        except (ValueError, KeyError, TypeError):
            raise TelemetryError(NOT_A_RESULT) from None

    def _exchange(self, request: urllib.request.Request, deadline: float) -> tuple[int, bytes]:
        try:
            secure = request.type == "https"
            context = ssl.create_default_context(cafile=self._settings.prometheus_ca_file) if secure else None
            with contextlib.closing(_Exchange(context, deadline)) as exchange:
                # A socket's time-out restarts with every byte, and does not cover looking up the name.
                return native.within(exchange.remaining(), lambda: exchange.run(request))
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, TimeoutError):
                limit = self._settings.prometheus_timeout
                raise SlowAnswerError(f"did not answer within {limit:g} s") from None
            raise TelemetryError(f"cannot be reached: {' '.join(str(cause).split())[:200]}") from None


class _Exchange(urllib.request.HTTPSHandler, urllib.request.HTTPHandler):
    """On urllib, not requests, whose logging takes locks that eventlet cannot share between threads."""

    def __init__(self, context: ssl.SSLContext | None, deadline: float) -> None:
        super().__init__(context=context)
        self._deadline = deadline
        self._connections: list[http.client.HTTPConnection] = []

    def remaining(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def run(self, request: urllib.request.Request) -> tuple[int, bytes]:
        try:
            response = urllib.request.build_opener(self).open(request, timeout=self.remaining())
        except urllib.error.HTTPError as error:
            response = error
        with response:
            body = bytearray()
            while self.remaining() and (chunk := response.read1(1 << 20)):
                body += chunk
            return response.status, bytes(body)

    def do_open(self, http_class: Any, req: urllib.request.Request, **options: Any) -> Any:
        def connection(*arguments: Any, **keywords: Any) -> Any:
            self._connections.append(http_class(*arguments, **keywords))
            return self._connections[-1]

        return super().do_open(connection, req, **options)

    def close(self) -> None:
        """Ends a run() that is still waiting for headers."""
        for connection in self._connections:
            if waiting := connection.sock:
                with contextlib.suppress(OSError):
                    waiting.shutdown(socket.SHUT_RDWR)


def _refusal(status: int, body: bytes) -> TelemetryError:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return TelemetryError(
            f"answered HTTP {status}, login refused: check prometheus_username and prometheus_password"
        )
    # The last is how Prometheus says that one query took too long.
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.SERVICE_UNAVAILABLE):
        with contextlib.suppress(ValueError, KeyError, TypeError):  # a proxy's answer, not Prometheus's
            return QueryRejectedError(json.loads(body)["error"][:200])
    return TelemetryError(f"answered HTTP {status}")
