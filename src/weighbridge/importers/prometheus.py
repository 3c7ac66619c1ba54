"""The plugin's Prometheus client and options, for the kit's own questions."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from nova_loadaware.options import Settings, typed
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import TelemetryError
from nova_loadaware.telemetry.prometheus_client import NOT_A_RESULT, Client, QueryRejectedError
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, WeighbridgeError

_LOGIN = ("prometheus_username", "prometheus_password")
_FILES = ("prometheus_token_file", "prometheus_cert_file", "prometheus_key_file")
_OVERRIDDEN = (*_FILES, "prometheus_tenant", "prometheus_timeout")
# The plugin's default suits a scheduler that reads minutes of samples, and not a command that reads weeks.
_TIMEOUT_S = "180"


class RejectedError(WeighbridgeError):
    """Prometheus is there, but refuses this query."""


def on_this_machine(options: Mapping[str, str]) -> dict[str, str]:
    """The plugin's options, which are written for the schedulers' machines, with this one's variables."""
    local = {**options, **{name: value for name in _OVERRIDDEN if (value := os.environ.get(name.upper()))}}
    for name in _FILES:
        if local.get(name) and not os.path.isfile(local[name]):  # noqa: PTH113 (Path raises for a long name)
            # Without the path, which may be the secret itself, put there by mistake.
            raise InputError(f"{name} is not a file on this machine; name one in {name.upper()}")
    if local.get("prometheus_url", "").startswith("https:"):
        stated, usual = local.get("prometheus_ca_file", ""), os.environ.get("REQUESTS_CA_BUNDLE", "")
        ca_file = os.environ.get("PROMETHEUS_CA_FILE") or next(
            filter(os.path.isfile, (stated, usual)), stated
        )
        if ca_file and not Path(ca_file).is_file():
            raise InputError(
                f"Prometheus's CA file {ca_file} is not on this machine; name one in PROMETHEUS_CA_FILE"
            )
        local["prometheus_ca_file"] = ca_file
    return local


class Prometheus:
    def __init__(self, url: str, options: Mapping[str, str] | None = None) -> None:
        """`options` are the plugin's. Without them, the login is in variables of those names in capitals."""
        self._has_options = options is not None
        if options is None:
            options = {name: os.environ.get(name.upper(), "") for name in _LOGIN}
        given = {
            name: value
            for name, value in options.items()
            if value and (name.startswith("prometheus_") or name.endswith(("_query", "host_label")))
        }
        texts = on_this_machine({"prometheus_timeout": _TIMEOUT_S, **given, "prometheus_url": url})
        try:
            self.settings = Settings(**typed(texts))
            self._client = Client(self.settings)
        except ValueError as error:
            raise InputError(self._as_given(error)) from None
        self.name = self._client.name

    @classmethod
    def of(cls, cloud: Cloud) -> Self:
        return cls(cloud.prometheus_url, cloud.loadaware | cloud.login())

    def hosts(self, window_s: int) -> PrometheusSource:
        """The hosts' load by the plugin's own queries, with rates over that window."""
        return PrometheusSource(dataclasses.replace(self.settings, rate_window=window_s))

    def ask(self, endpoint: str, **parameters: Any) -> list[dict[str, Any]]:
        try:
            result: list[dict[str, Any]] = self._client.get(endpoint, parameters)["result"]
        except QueryRejectedError as error:
            raise RejectedError(f"{self.name} {error} (for {parameters['query']})") from None
        except TelemetryError as error:
            raise WeighbridgeError(f"{self.name} {self._as_given(error)}") from None
        except (KeyError, TypeError):
            raise WeighbridgeError(f"{self.name} {NOT_A_RESULT}") from None
        return result

    def _as_given(self, error: Exception) -> str:
        """The message, with options spelt as the user sets them."""
        message = str(error)
        if not self._has_options:
            message = message.replace("prometheus_url", "--prometheus")
            for name in (*_LOGIN, *_OVERRIDDEN, "prometheus_ca_file"):
                message = message.replace(name, name.upper())
        return message
