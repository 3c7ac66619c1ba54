"""How Ansible reaches a host, for timed work that runs ssh itself."""

import os
import shlex
from collections.abc import Callable, Mapping
from typing import Any

_FLAGS = {"ansible_user": "-l", "ansible_port": "-p", "ansible_ssh_private_key_file": "-i"}


def ssh_command(variables: Mapping[str, Any], name: str) -> list[str]:
    """The address is the last word."""
    command = ["ssh", "-oBatchMode=yes", "-oControlPath=none"]  # a shared connection would outlive a kill
    for variable in ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"):
        command += shlex.split(variables.get(variable) or "")
    for variable, flag in _FLAGS.items():
        if value := variables.get(variable):
            command += [flag, os.path.expanduser(str(value))]  # noqa: PTH111 (not every value is a path)
    return [*command, str(variables.get("ansible_host") or name)]


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"ssh_command": ssh_command}
