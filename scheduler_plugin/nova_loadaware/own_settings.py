"""What a cloud's scheduler is set to before any policy, as its own files say."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from oslo_config import cfg

from nova_loadaware import options, policies

HEADING = "# policy: "  # begins a file that was rendered
WITH_MOVES = (
    "# with the rebalancer"  # a line of such a file, without which the rebalancer's service stays off
)


def with_policy(named: Sequence[str]) -> list[str]:
    """The files that nova-scheduler reads, given its --config-file arguments."""
    folders = map(Path, cfg.find_config_dirs("nova", "nova-scheduler"))
    dropped_in = [str(path) for folder in folders for path in sorted(folder.glob("*.conf"))]
    return [*dropped_in, *named] if named else [*cfg.find_config_files("nova", "nova-scheduler"), *dropped_in]


def files(named: Sequence[str]) -> list[str]:
    """Those, less any rendered policy."""
    return [name for name in with_policy(named) if not Path(name).read_bytes().startswith(HEADING.encode())]


def read(names: Sequence[str]) -> cfg.ConfigOpts:
    import nova.conf.scheduler  # slow, and only the command line needs it

    conf = cfg.ConfigOpts()
    nova.conf.scheduler.register_opts(conf)
    conf([], default_config_files=list(names), default_config_dirs=[])
    return conf


def as_stated(names: Sequence[str]) -> dict[str, dict[str, str]]:
    stated: dict[str, dict[str, list[str]]] = {}
    for name in names:
        cfg.ConfigParser(name, stated).parse()
    return for_scheduling(stated)


def for_scheduling(stated: Mapping[str, Mapping[str, Sequence[str]]]) -> dict[str, dict[str, str]]:
    """Only what ranks and filters hosts is kept of a parsed nova.conf, since the rest holds passwords."""
    kept: dict[str, dict[str, str]] = {
        name: {} for name in ("filter_scheduler", "scheduler", "metrics", options.GROUP)
    }
    ours = {each.name for each in options.OPTIONS if not each.name.startswith("prometheus_")}
    for section, values in (
        (name.lower(), values) for name, values in stated.items() if name.lower() in kept
    ):
        for name, texts in values.items():
            text = ",".join(texts) if name == "available_filters" else texts[-1].replace("\n", "")
            if section != options.GROUP or name in ours:
                kept[section][name] = text.replace("$$", "$") if section == options.GROUP else text
    return kept


def of(conf: cfg.ConfigOpts, built_by_kit: bool = False) -> policies.Own:
    """The kit's own clouds get its filters too, and Nova's stock weighing as their baseline."""
    section = conf.filter_scheduler
    enabled, available = tuple(section.enabled_filters), tuple(section.available_filters)
    if not built_by_kit:
        return policies.Own(enabled, available, tuple(section.weight_classes), section.host_subset_size)
    return policies.Own(
        tuple(dict.fromkeys(enabled + policies.KIT_CLOUD.enabled_filters)),
        tuple(dict.fromkeys(policies.KIT_CLOUD.available_filters + available)),
    )


def in_shadow(conf: cfg.ConfigOpts) -> bool:
    conf.register_opts(options.OPTIONS, group=options.GROUP)
    return bool(conf[options.GROUP].shadow)
