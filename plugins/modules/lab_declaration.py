"""Names every mistake in what an inventory declares, and changes nothing."""

import math
import re
from collections.abc import Iterator

from ansible.module_utils.basic import AnsibleModule

FORMAT = 1
SIZES = ("vcpus", "ram_mb", "disk_gb")
CAPS = ("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s")
HOST_NAME = re.compile(r"[a-z][a-z0-9-]{0,62}")


def key_problems(what: str, entry: object, required: tuple[str, ...], mapping: str = "") -> Iterator[str]:
    """`mapping` names the one optional key, which holds a mapping."""
    known = ", ".join(filter(None, (*required, mapping)))
    if not isinstance(entry, dict):
        yield f"{what} must be a mapping of {known}"
        return
    yield from (f"{what}: {key} is missing" for key in required if key not in entry)
    for key, value in entry.items():
        number = isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf
        if key == mapping:
            if not isinstance(value, dict):
                yield f"{what}: {key} must be a mapping, not {value!r}"
        elif key not in required:
            yield f"{what}: unknown key {key}; the keys are {known}"
        elif key in SIZES and not (number and isinstance(value, int)):
            yield f"{what}: {key} must be a whole number above 0, not {value!r}"
        elif key in CAPS and not number:
            yield f"{what}: {key} must be a number above 0, not {value!r}"
        elif key == "hosts" and not isinstance(value, list):
            yield f"{what}: hosts must be a list, not {value!r}"


def problems(
    format: int, controllers: list, computes: dict, aggregates: dict, flavors: dict
) -> Iterator[str]:
    if format > FORMAT:
        yield f"weighbridge_format is {format}, and this release reads up to {FORMAT}: upgrade Weighbridge"
        return
    if len(controllers) != 1:
        yield f"the group controllers must hold one host, not {len(controllers)}"
    if not computes:
        yield "the group computes is empty"
    for name in (*controllers, *computes):
        if not HOST_NAME.fullmatch(name):
            yield f"host {name!r}: a name is lower-case letters, digits and hyphens, and starts with a letter"
    yield from (f"{name} is both controller and compute" for name in controllers if name in computes)
    for name, capacity in computes.items():
        yield from key_problems(f"{name}'s capacity", capacity, SIZES + CAPS)
    for name, flavor in flavors.items():
        yield from key_problems(f"flavor {name}", flavor, SIZES, "extra_specs")
    for name, aggregate in aggregates.items():
        wrong = list(key_problems(f"aggregate {name}", aggregate, ("hosts",), "metadata"))
        yield from wrong or (
            f"aggregate {name}: {host} is not a compute"
            for host in aggregate["hosts"]
            if host not in computes
        )


def main() -> None:
    module = AnsibleModule(
        {
            "format": {"type": "int", "required": True},
            "controllers": {"type": "list", "elements": "str", "required": True},
            **{key: {"type": "dict", "required": True} for key in ("computes", "aggregates", "flavors")},
        },
        supports_check_mode=True,
    )
    if found := list(problems(**module.params)):
        module.fail_json(msg="\n- ".join(["The inventory is wrong:", *found]))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
