"""The [loadaware] options. Each is declared once, as a field of Settings."""

import copy
import dataclasses
import math
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from oslo_config import cfg, types

from nova_loadaware import queries
from nova_loadaware.hints import MOST

GROUP = "loadaware"
EVERY_HOST = "*"


def _option(default: Any, kind: Any, text: str, *, secret: bool = False) -> Any:
    return dataclasses.field(
        default_factory=lambda: copy.copy(default),
        repr=not secret,
        metadata={"default": default, "type": kind, "help": text, "secret": secret},
    )


def _capacity(what: str) -> Any:
    return _option(
        {}, types.Dict(types.Float()), f"Each host's {what}, as host:value,host:value; * is any other."
    )


def _limit(default: float, resource: str) -> Any:
    text = f"LoadFilter refuses a host whose {resource} load is over this share. 1 switches the check off."
    return _option(default, types.Float(min=0, max=1), text)


def _multiplier(resource: str) -> Any:
    text = f"Weight of measured {resource} load in minmax. Each of Nova's allocation weighers has 1."
    return _option(100.0, types.Float(min=0), text)


def _query(default: str, what: str) -> Any:
    text = f"PromQL for {what}, a series a host. {queries.HOST} and {queries.WINDOW} stand for those options."
    return _option(default, types.String(), text)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """The options as plain values. Raises ValueError, naming the option, for a value that cannot work."""

    prometheus_url: str | None = _option(None, types.String(), "Prometheus's address, without /api/v1.")
    prometheus_username: str | None = _option(None, types.String(), "User for HTTP basic authentication.")
    prometheus_password: str | None = _option(None, types.String(), "That user's password.", secret=True)
    prometheus_ca_file: str | None = _option(None, types.String(), "CA bundle, if not the system's.")
    prometheus_token_file: str | None = _option(
        None,
        types.String(),
        "A file that holds a bearer token, in place of a user. It is read for each query.",
    )
    prometheus_cert_file: str | None = _option(None, types.String(), "A client certificate, in PEM.")
    prometheus_key_file: str | None = _option(None, types.String(), "Its key, unless that file holds it too.")
    prometheus_tenant: str | None = _option(None, types.String(), "The tenant, for Mimir or Thanos.")
    prometheus_timeout: float = _option(
        10.0, types.Float(min=0.1), "Seconds that one reading of the hosts' load may take."
    )
    host_label: str = _option("instance", types.String(), "The label that holds a host's name or address.")

    refresh_interval: float = _option(15.0, types.Float(min=0.1), "Seconds between looks for new samples.")
    sample_interval: int = _option(60, types.Integer(min=1), "Seconds between samples: the query step.")
    sample_delay: float = _option(
        2.0, types.Float(min=0), "Seconds to wait before reading a step, so that its scrapes have ended."
    )
    rate_window: int = _option(240, types.Integer(min=1), "Seconds in a rate. Must span several scrapes.")
    max_sample_age: float = _option(300.0, types.Float(min=1), "Seconds for which a scrape is trusted.")

    disk_iops: Mapping[str, float] = _capacity("disk capacity in reads plus writes a second")
    disk_mbyte_s: Mapping[str, float] = _capacity("disk capacity in MB/s, reads plus writes")
    net_mbit_s: Mapping[str, float] = _capacity("network capacity in Mbit/s, in one direction")
    cpu_cores: Mapping[str, float] = _capacity(
        "CPU capacity in cores, where Nova's count of vCPUs is not that"
    )

    shadow: bool = _option(
        False, types.Boolean(), "Log and record what load would choose, and change nothing."
    )
    state_dir: str | None = _option(
        None,
        types.String(),
        "Local folder that the workers share. By default, loadaware in Nova's state_path.",
    )
    metrics_dir: str | None = _option(
        None, types.String(), "Folder for the metrics that node-exporter reads. By default, state_dir."
    )
    record_mb: float = _option(
        200.0, types.Float(min=0), "MB of decisions to keep for explanations; 0 keeps none."
    )

    headroom_weight_multiplier: float = _option(
        1000.0, types.Float(min=0), "Weight of headroom. A tenth of the risk is worth a tenth of this."
    )
    history_window: int = _option(
        86400, types.Integer(min=1), "Seconds over which means and peaks are taken."
    )
    vm_warmup: float = _option(
        120.0, types.Float(min=0), "Seconds from a VM's placement until it is at work."
    )
    guest_interval: int = _option(
        300, types.Integer(min=0), "Seconds between readings of each VM's own load; 0 reads none."
    )
    learn_hints: bool = _option(
        True,
        types.Boolean(),
        "Whether a VM without hints is expected to behave like earlier ones of its kind.",
    )
    use_hints: bool = _option(True, types.Boolean(), "Whether headroom reads flavors' hints.")
    hint_lifetime: float = _option(
        2592000.0, types.Float(min=0), "Seconds over which a placed VM's hints give way to measurements."
    )
    pick_timeout: float = _option(
        120.0, types.Float(min=1), "Seconds for which a pick counts if Placement does not confirm it."
    )

    moves_per_100_vm_days: float = _option(
        5.0, types.Float(min=0), "The rebalancer's budget. Every live migration counts, whoever asked for it."
    )
    moves_at_once: int = _option(
        4, types.Integer(min=1), "The rebalancer starts no move while so many migrations are under way."
    )

    cpu_limit: float = _limit(0.9, "CPU")
    ram_limit: float = _limit(0.95, "RAM")
    disk_limit: float = _limit(0.9, "disk")
    net_limit: float = _limit(0.9, "network")

    cpu_weight_multiplier: float = _multiplier("CPU")
    ram_weight_multiplier: float = _multiplier("RAM")
    disk_weight_multiplier: float = _multiplier("disk")
    net_weight_multiplier: float = _multiplier("network")
    min_load_range: float = _option(
        0.0,
        types.Float(min=0, max=1),
        "Loads are normalised over at least this range, so that smaller differences count for less. "
        "0 is the min-max method as published.",
    )

    cpu_query: str = _query(queries.CPU, "the busy share of a host's CPUs")
    ram_query: str = _query(queries.RAM, "the share of a host's RAM in use")
    disk_mbyte_s_query: str = _query(queries.DISK_MBYTE_S, "a host's disk reads plus writes in MB/s")
    disk_iops_query: str = _query(queries.DISK_IOPS, "a host's disk reads plus writes a second")
    disk_busy_query: str = _query(queries.DISK_BUSY, "the share of time that a host's disk is under strain")
    net_mbit_s_query: str = _query(queries.NET_MBIT_S, "a host's busier network direction in Mbit/s")
    net_link_query: str = _query(queries.NET_LINK, "that direction's share of link speed")
    scrape_time_query: str = _query(
        queries.SCRAPE_TIME, "the Unix time of the last scrape, without which a host has no samples"
    )

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError(f"{name} must be a finite number, not {value}")
            if isinstance(value, Mapping):
                for host, capacity in value.items():
                    if capacity is None or not 0 < capacity < math.inf:
                        raise ValueError(f"{name} of {host} must be above 0, not {capacity}")
                    if capacity > MOST[name]:
                        raise ValueError(
                            f"{name} of {host} is {capacity:,.0f}, and no server has over {MOST[name]:,}: "
                            "check its unit"
                        )
        if not re.fullmatch(r"[A-Za-z_]\w*", self.host_label, re.ASCII):
            raise ValueError(f"host_label {self.host_label!r} is not a Prometheus label name")
        if self.max_sample_age <= self.sample_interval:
            raise ValueError("max_sample_age must be longer than sample_interval")
        if self.prometheus_password and not self.prometheus_username:
            raise ValueError("prometheus_password needs prometheus_username")
        if self.prometheus_token_file and self.prometheus_username:
            raise ValueError("prometheus_token_file and prometheus_username exclude each other")
        if self.prometheus_key_file and not self.prometheus_cert_file:
            raise ValueError("prometheus_key_file needs prometheus_cert_file")
        if self.prometheus_cert_file and (self.prometheus_url or "").startswith("http:"):
            raise ValueError("prometheus_cert_file needs a prometheus_url with https")
        if not re.fullmatch(r"[!-~]*", self.prometheus_tenant or ""):
            raise ValueError("prometheus_tenant must hold only printable ASCII, and no space")
        if self.prometheus_url:
            _check_url(self.prometheus_url)


def _check_url(url: str) -> None:
    # The address is logged, by Nova too, so it may hold no login; nor do these messages repeat it.
    if "@" in url:
        raise ValueError("prometheus_url must hold no login: use prometheus_username and prometheus_password")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s?#]", url):
        raise ValueError("prometheus_url must look like http://HOST:PORT or https://HOST:PORT/PATH")


OPTIONS = [cfg.Opt(field.name, **field.metadata) for field in dataclasses.fields(Settings)]


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """The entry point for oslo-config-generator."""
    return [(GROUP, copy.deepcopy(OPTIONS))]


def typed(texts: Mapping[str, str]) -> dict[str, Any]:
    """Values for Settings, from nova.conf's spelling. Raises ValueError, naming the option."""
    kinds, values = {option.name: option.type for option in OPTIONS}, {}
    for name, text in texts.items():
        if name not in kinds:
            raise ValueError(f"unknown option {name!r}: choose from {', '.join(kinds)}")
        try:
            values[name] = kinds[name](text) if text else None
        except ValueError as error:
            raise ValueError(f"bad value for {name}: {error}") from None
    return {name: value for name, value in values.items() if value is not None}


def read_settings(conf: cfg.ConfigOpts, unless_stated: Mapping[str, str] | None = None) -> Settings:
    """Read [loadaware]. An option that is left empty has its default."""
    conf.register_opts(OPTIONS, group=GROUP)
    for name, value in typed(unless_stated or {}).items():
        conf.set_default(name, value.replace("$", "$$") if isinstance(value, str) else value, GROUP)
    return Settings(**{name: value for name, value in conf[GROUP].items() if value not in (None, "")})
