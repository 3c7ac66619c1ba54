"""Runs in Nova's own Python, beside the scheduler. Standard input is a JSON object that says what to do.

`render` prints a policy's settings for this scheduler, and the code that is to be installed with them.
`own` prints the cloud's own filters and weighers, which a policy starts from.
`sections` prints the options that rank hosts, with the policy's.
`decisions` prints what the plugin has kept of its decisions.
`rebalance` prints the outcome of one turn of the rebalancer.
`hold` returns once requests are kept from this host's scheduler, which lasts until that has stopped.
`ping` returns when this host's scheduler answers over RPC.
"""

import base64
import dataclasses
import json
import os
import signal
import site
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oslo_config import cfg

START_S = 120  # on top of the time that old workers may take to end
HOLD_S = 20  # at most; the conductor gives a request up after a minute


def own_files(named: list[str], settings_file: str) -> list[str]:
    """What the scheduler reads, apart from the kit's file."""
    folders = map(Path, cfg.find_config_dirs("nova", "nova-scheduler"))
    dropped_in = [str(path) for folder in folders for path in sorted(folder.glob("*.conf"))]
    files = (
        [*dropped_in, *named] if named else [*cfg.find_config_files("nova", "nova-scheduler"), *dropped_in]
    )
    return [name for name in files if name != settings_file]


def read_configuration(asked: dict[str, Any]) -> Any:
    from nova import config

    files = own_files(asked["config_files"], asked["settings_file"])
    config.parse_args(sys.argv, default_config_files=files, configure_db=False, init_rpc=False)
    return config.CONF


@contextmanager
def plugin(asked: dict[str, Any]) -> Iterator[None]:
    with tempfile.NamedTemporaryFile(suffix=".zip") as code:
        code.write(base64.b64decode(asked["plugin"]))
        code.flush()
        sys.path.insert(0, code.name)
        yield


def own(asked: dict[str, Any]) -> dict[str, Any]:
    with plugin(asked):
        from nova_loadaware import own_settings

        return dataclasses.asdict(own_settings.of(read_configuration(asked), asked["built_by_kit"]))


def render(asked: dict[str, Any]) -> dict[str, Any]:
    with plugin(asked):
        from nova_loadaware import packages, policies, render

        definition = policies.Definition(**asked["definition"]) if asked["definition"] else None
        if not definition and (kept := packages.definition_in(Path(asked["installed"]))):
            definition = kept if kept.name == asked["policy"] else None
        conf = read_configuration(asked)
        policy = render.fitted(definition or asked["policy"], asked["options"], conf, asked["built_by_kit"])
        settings = render.render(policy, asked["options"], whole=asked["built_by_kit"])
    return {
        "plugin": packages.bundled(asked["plugin"], definition) if definition else asked["plugin"],
        "settings": f"{settings}\n[oslo_reports]\nlog_dir = {asked['report_dir']}\n",
        "rebalances": policy.rebalances,
        "site": site.getsitepackages()[0],
        "uid": os.getuid(),
        "gid": os.getgid(),
        "patience_s": patience_s(conf),
    }


def sections(asked: dict[str, Any]) -> dict[str, Any]:
    with plugin(asked):
        from nova_loadaware import own_settings

        return own_settings.as_stated(own_settings.with_policy(asked["config_files"]))


def decisions(asked: dict[str, Any]) -> dict[str, Any]:
    with plugin(asked):
        from nova_loadaware import decisions, options, own_settings
        from nova_loadaware.scheduling import runtime

        runtime.CONF(
            [], default_config_files=own_settings.with_policy(asked["config_files"]), default_config_dirs=[]
        )
        return decisions.exported(runtime.state_dir(options.read_settings(runtime.CONF)), asked["since"])


def rebalance(asked: dict[str, Any]) -> dict[str, Any]:
    with plugin(asked):
        from nova_loadaware.rebalance import turns

        return turns(asked["config_files"], asked["apply"], asked["options"], lambda line: None)()


def patience_s(conf: Any) -> int:
    """After a SIGHUP, which ends every Kolla deploy, Nova 33 and newer wait this out before workers start."""
    return int(getattr(conf, "graceful_shutdown_timeout", 60)) + START_S


def messaging(asked: dict[str, Any]) -> tuple[Any, Any]:
    """Nova's options and its transport."""
    import oslo_messaging
    from nova.conf import CONF as conf

    # Not through nova.config, whose imports take a second that every trial would wait for.
    oslo_messaging.set_transport_defaults("nova")
    conf([], project="nova", default_config_files=own_files(asked["config_files"], asked["settings_file"]))
    return conf, oslo_messaging.get_rpc_transport(conf)


def hold(asked: dict[str, Any]) -> dict[str, Any]:
    """A scheduler that stops acknowledges and drops what reaches it in its last seconds, so those boots fail.

    RabbitMQ gives all to the consumer of highest priority, and takes it back when that leaves unanswered.
    """
    _, transport = messaging(asked)
    ready, tell = os.pipe()
    if os.fork():
        os.close(tell)
        return {"held": bool(os.read(ready, 1))}
    try:
        signal.alarm(HOLD_S)
        os.setsid()
        for descriptor in (0, 1, 2):  # or Ansible would wait for this process
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        connection = transport._driver._get_connection("listen")
        connection.channel.basic_qos(0, 0, False)
        connection.channel.basic_consume("scheduler", callback=id, arguments={"x-priority": 10})
        os.write(tell, b".")
        while Path("/proc", str(asked["pid"])).exists():
            time.sleep(0.05)
    finally:
        os._exit(0)


def ping(asked: dict[str, Any]) -> dict[str, Any]:
    import oslo_messaging

    conf, transport = messaging(asked)
    target = oslo_messaging.Target(topic="scheduler", server=conf.host, namespace="baseapi", version="1.0")
    client = oslo_messaging.get_rpc_client(transport, target, timeout=5, retry=1)
    deadline = time.monotonic() + patience_s(conf)
    while True:
        try:
            return dict(client.call({"user_id": None, "project_id": None}, "ping", arg=""))
        except oslo_messaging.MessagingException as error:
            if time.monotonic() > deadline:
                raise ValueError(f"no worker answered within {patience_s(conf)} s: {error}") from error
            time.sleep(1)


DEEDS = {each.__name__: each for each in (render, own, sections, decisions, rebalance, hold, ping)}


def main() -> int:
    sys.argv = ["weighbridge"]  # reply queues are named after the program
    asked = json.load(sys.stdin)
    try:
        print(json.dumps(DEEDS[asked["do"]](asked)), flush=True)
    except (ValueError, cfg.Error) as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        return 2
    return 0


if __name__ == "__main__":
    os._exit(main())  # the messaging library's threads would hold the exit up
