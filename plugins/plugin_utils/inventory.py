"""The model's view of the inventory that Ansible has loaded."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ansible.constants import config
from ansible.errors import AnsibleError
from ansible.plugins.loader import connection_loader
from ansible.vars.hostvars import HostVarsVars
from jinja2 import UndefinedError

from ..module_utils.model.inventory import Unreadable

_SSH_FLAGS = {"remote_user": "-l", "port": "-p", "private_key_file": "-i"}


def plain(value: Any) -> Any:
    """With every template evaluated, and in JSON's types."""
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    kind = next((kind for kind in (bool, int, float) if isinstance(value, kind)), str)
    return None if value is None else kind(value)


@contextmanager
def _evaluating() -> Iterator[None]:
    try:
        yield
    except (AnsibleError, UndefinedError) as error:
        raise Unreadable(str(error)) from error


class AnsibleInventory:
    def __init__(self, variables: Mapping[str, Any], loader: Any, templar: Any) -> None:
        self.groups, self.python = plain(variables["groups"]), str(variables["ansible_playbook_python"])
        self._loader, self._templar, hostvars = loader, templar, variables["hostvars"]
        # Ansible gives localhost no inventory_dir, and the values in hostvars[host] no hostvars.
        first = hostvars.raw_get(next(iter(self.groups["all"]), "localhost"))
        lacking = {"hostvars": hostvars} | {key: first[key] for key in ("inventory_dir",) if key in first}
        self._of = cache(lambda host: HostVarsVars(lacking | hostvars.raw_get(host), loader, host))

    def value(self, host: str, name: str) -> Any:
        with _evaluating():
            return plain(self._of(host).get(name))

    def file(self, path: Path, names: Iterable[str]) -> dict[str, Any]:
        with _evaluating():
            stated = self._loader.load_from_file(str(path), cache="none", trusted_as_template=True) or {}
        found = {}
        for name in (name for name in names if name in stated):
            with suppress(Unreadable), _evaluating():
                found[name] = plain(self._templar.template(stated[name]))
        return found

    def ssh(self, host: str) -> list[str]:
        connection_loader.get("ssh", class_only=True)  # makes its options known

        def chosen(option: str) -> str:
            with _evaluating():
                value, origin = config.get_config_value_and_origin(
                    option, plugin_type="connection", plugin_name="ssh", variables=self._of(host)
                )
                return str(value) if value and origin != "default" else ""

        command = ["ssh", "-oBatchMode=yes", "-oControlPath=none"]  # a shared connection would outlive a kill
        for option in ("ssh_args", "ssh_common_args", "ssh_extra_args"):
            command += shlex.split(chosen(option))
        for option, flag in _SSH_FLAGS.items():
            if value := chosen(option):
                command += [flag, os.path.expanduser(value)]  # noqa: PTH111 (not every value is a path)
        return [*command, chosen("host") or host]
