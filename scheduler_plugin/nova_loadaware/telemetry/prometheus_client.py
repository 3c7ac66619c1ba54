"""The one way in which the plugin and the kit ask Prometheus anything."""

import base64
import contextlib
import http.client
import json
import re
import socket
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import Any

from nova_loadaware import native
from nova_loadaware.options import Settings
from nova_loadaware.samples import SlowAnswerError, TelemetryError

NOT_A_RESULT = "answered with something other than a query result"
# Each store ignores the other's. Thanos is to fail when it lacks a part. VictoriaMetrics, with its cache on,
# would move a range's steps, and answer for half a minute ago when asked for now.
_AS_PROMETHEUS_WOULD = {"partial_response": "false", "nocache": "1"}
_TENANT_HEADERS = ("X-Scope-OrgID", "THANOS-TENANT")
_ANNOTATIONS = ("PromQL info", "PromQL warning")  # remarks on the query; other warnings are a store's failure
_OF_ONE_QUERY = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,  # Mimir's
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.SERVICE_UNAVAILABLE,  # how Prometheus says that one query took too long
)


class QueryRejectedError(TelemetryError):
    """One query is at fault; others may still work."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"rejected a query: {cause!r}")
        self.cause = cause


class Client:
    """Uses the options whose names begin with prometheus_. Their files are read for each query."""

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
        query = urllib.parse.urlencode({**parameters, **_AS_PROMETHEUS_WOULD}, doseq=True)
        request = urllib.request.Request(f"{self._url}/api/v1/{endpoint}?{query}")
        scheme, secret = self._login()
        if secret:
            request.add_unredirected_header("Authorization", f"{scheme} {secret}")
        if tenant := self._settings.prometheus_tenant:
            for header in _TENANT_HEADERS:
                request.add_unredirected_header(header, tenant)
        status, body = self._exchange(request, deadline or self.deadline())
        if status != HTTPStatus.OK:
            raise self._refusal(status, body, secret)
        try:
            answer = json.loads(body)
            data = answer["data"]
            failures = [each for each in answer.get("warnings") or () if not each.startswith(_ANNOTATIONS)]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise TelemetryError(NOT_A_RESULT) from None
        if failures or answer.get("isPartial"):
            cause = _excerpt(failures[0], secret) if failures else "isPartial"
            raise TelemetryError(f"gave a partial answer, which is not used: {cause!r}")
        return data

    def _login(self) -> tuple[str, str]:
        """The scheme and the secret of the Authorization header; empty if there is none."""
        settings = self._settings
        if settings.prometheus_token_file:
            token = self._read("prometheus_token_file")
            if not re.fullmatch(rb"[!-~]+", token):  # http.client's own complaint would quote it
                raise TelemetryError("was not asked: prometheus_token_file must hold one word of ASCII")
            return "Bearer", token.decode()
        if settings.prometheus_username:
            login = f"{settings.prometheus_username}:{settings.prometheus_password or ''}"
            return "Basic", base64.b64encode(login.encode()).decode()
        return "", ""

    def _read(self, option: str) -> bytes:
        """No message gives the path, which may be the secret itself, put there by mistake."""
        try:
            content = Path(getattr(self._settings, option)).read_bytes().strip()
        except OSError as error:
            raise TelemetryError(f"was not asked: {option} cannot be read: {error.strerror}") from None
        if not content:
            raise TelemetryError(f"was not asked: {option} is empty")
        return content

    def _tls(self) -> ssl.SSLContext:
        settings = self._settings
        for option in ("prometheus_ca_file", "prometheus_cert_file", "prometheus_key_file"):
            if getattr(settings, option):
                self._read(option)  # ssl would not say which file is at fault
        context = ssl.create_default_context(cafile=settings.prometheus_ca_file)
        if certificate := settings.prometheus_cert_file:
            try:
                # Without a password, OpenSSL would ask for one at the terminal.
                context.load_cert_chain(certificate, settings.prometheus_key_file, password="")
            except OSError:
                raise TelemetryError(
                    "was not asked: prometheus_cert_file and prometheus_key_file must hold "
                    "a certificate and its key, in PEM and without a passphrase"
                ) from None
        return context

    def _refusal(self, status: int, body: bytes, secret: str) -> TelemetryError:
        said, settings = f"answered HTTP {status}", self._settings
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            if b"no org id" in body:  # Mimir's words
                return TelemetryError(f"{said}, no tenant: set prometheus_tenant")
            stated = ("prometheus_token_file", "prometheus_cert_file", "prometheus_tenant")
            options = [option for option in stated if getattr(settings, option)]
            if not settings.prometheus_token_file:
                options = ["prometheus_username", "prometheus_password", *options]
            return TelemetryError(f"{said}, login refused: check {' and '.join(options)}")
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
            return TelemetryError(f"{said}, a redirect, which no credential follows: check prometheus_url")
        if status == HTTPStatus.GATEWAY_TIMEOUT:
            return SlowAnswerError(said)
        try:
            cause = _excerpt(json.loads(body)["error"], secret)
        except (ValueError, KeyError, TypeError, AttributeError):  # a proxy's answer, not the store's
            return TelemetryError(said)
        return QueryRejectedError(cause) if status in _OF_ONE_QUERY else TelemetryError(f"{said}: {cause!r}")

    def _exchange(self, request: urllib.request.Request, deadline: float) -> tuple[int, bytes]:
        # A redirect would get the certificate too, and without the tenant it may give another tenant's data.
        may_follow = not (self._settings.prometheus_cert_file or request.unredirected_hdrs)
        try:
            context = self._tls() if request.type == "https" else None
            with contextlib.closing(_Exchange(context, deadline, may_follow)) as exchange:
                # A socket's time-out restarts with every byte, and does not cover looking up the name.
                return native.within(exchange.remaining(), lambda: exchange.run(request))
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, TimeoutError):
                limit = self._settings.prometheus_timeout
                raise SlowAnswerError(f"did not answer within {limit:g} s") from None
            raise TelemetryError(f"cannot be reached: {' '.join(str(cause).split())[:200]}") from None


class _Exchange(urllib.request.HTTPSHandler, urllib.request.HTTPHandler, urllib.request.HTTPRedirectHandler):
    """On urllib, not requests, whose logging takes locks that eventlet cannot share between threads."""

    def __init__(self, context: ssl.SSLContext | None, deadline: float, may_follow: bool) -> None:
        super().__init__(context=context)
        self._deadline, self._may_follow = deadline, may_follow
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

    def redirect_request(self, *arguments: Any, **keywords: Any) -> urllib.request.Request | None:
        return super().redirect_request(*arguments, **keywords) if self._may_follow else None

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


def _excerpt(message: str, secret: str) -> str:
    """Of a store's words. VictoriaMetrics repeats the whole query before it gives the cause."""
    message = message.replace(secret, "***") if secret else message
    return message if len(message) <= 300 else f"{message[:150]} ... {message[-150:]}"
