"""Runs a function of weighbridge.provision as an Ansible module, whose options are its parameters."""

import inspect
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from ansible.module_utils.basic import AnsibleModule

from .errors import WeighbridgeError


def _option(kind: Any) -> dict[str, Any]:
    origin, inner = get_origin(kind), get_args(kind)
    if type(None) in inner:
        return _option(inner[0])
    if origin is Literal:
        return {"type": "str", "choices": list(inner)}
    if origin in (list, Sequence):
        return {"type": "list", "elements": _option(inner[0])["type"]}
    return {"type": kind.__name__.lower()}


def argument_spec(function: Callable, secrets: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    return {
        name: _option(each.annotation) | {"required": each.default is each.empty, "no_log": name in secrets}
        for name, each in inspect.signature(function).parameters.items()
        if name != "check_mode"
    }


def run(
    function: Callable, secrets: Collection[str] = (), reads_only: bool = False, then: Callable = dict
) -> None:
    """A result that has `steps` is a change if there are any, and --diff shows them."""
    spec, can_preview = (
        argument_spec(function, secrets),
        "check_mode" in inspect.signature(function).parameters,
    )
    module = AnsibleModule(spec, supports_check_mode=can_preview or reads_only)
    given = {"check_mode": module.check_mode} if can_preview else {}
    for name, value in module.params.items():
        if value is not None and "path" in spec[name].values():
            given[name] = list(map(Path, value)) if isinstance(value, list) else Path(value)
        elif value is not None:
            given[name] = value
    try:
        result = then(function(**given))
    except (WeighbridgeError, OSError, ValueError) as error:
        module.fail_json(msg=str(error))
    if "steps" in result:
        result |= {"changed": bool(result["steps"]), "diff": {"prepared": "\n".join(result["steps"])}}
    module.exit_json(**result)
