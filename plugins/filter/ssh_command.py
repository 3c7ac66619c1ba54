"""How Ansible reaches a host, for timed work that runs ssh itself."""

import os
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ansible.constants import config
from ansible.plugins.loader import connection_loader

_FLAGS = {"remote_user": "-l", "port": "-p", "private_key_file": "-i"}


def ssh_command(variables: Mapping[str, Any], name: str) -> list[str]:
    """The address is the last word."""
    connection_loader.get("ssh", class_only=True)  # makes its options known

    def chosen(option: str) -> str:
        value, origin = config.get_config_value_and_origin(
            option, plugin_type="connection", plugin_name="ssh", variables=variables
        )
        return str(value) if value and origin != "default" else ""

    command = ["ssh", "-oBatchMode=yes", "-oControlPath=none"]  # a shared connection would outlive a kill
    for option in ("ssh_args", "ssh_common_args", "ssh_extra_args"):
        command += shlex.split(chosen(option))
    for option, flag in _FLAGS.items():
        if value := chosen(option):
            command += [flag, os.path.expanduser(value)]  # noqa: PTH111 (not every value is a path)
    return [*command, chosen("host") or name]


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"ssh_command": ssh_command}
