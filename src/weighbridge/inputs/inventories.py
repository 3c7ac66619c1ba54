"""Which of an inventory's files Ansible reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_ENDINGS = ("", ".yml", ".yaml", ".json")  # in the order in which Ansible tries them
_FOLDERS = ("group_vars", "host_vars")


@dataclass(frozen=True)
class VariablesFile:
    path: Path
    folder: str  # group_vars or host_vars
    owner: str  # the group or host
    why_skipped: str = ""


def _is_hidden(path: Path) -> bool:
    return path.name.startswith(".") or path.name.endswith("~")


def _files_in(path: Path, why_skipped: str = "") -> Iterator[tuple[Path, str]]:
    if not path.exists():
        yield path, f"it is a link to {path.readlink()}, which does not exist"
    elif path.is_file():
        endings = f"its name must end in {', '.join(_ENDINGS[1:])}, in lower case, or have no ending"
        yield path, why_skipped or ("" if path.suffix in _ENDINGS else endings)
    for each in sorted(path.iterdir()) if path.is_dir() else ():
        if not _is_hidden(each):
            dotted = f"the folder {each.name} has a dot in its name" if each.is_dir() and each.suffix else ""
            yield from _files_in(each, why_skipped or dotted)


def variables_files(inventory: Path) -> Iterator[VariablesFile]:
    """Also beside an inventory that is one file. Whether each owner exists is not looked at."""
    for folder in ((inventory if inventory.is_dir() else inventory.parent) / name for name in _FOLDERS):
        for entry in sorted(each for each in folder.glob("*") if not _is_hidden(each)):
            owner = entry.stem if entry.suffix in _ENDINGS else entry.name
            first = next(filter(Path.exists, (folder / (owner + ending) for ending in _ENDINGS)), entry)
            rival = "" if first == entry else f"for {owner} it reads only {first}"
            for path, why in [(entry, rival)] if entry.is_file() else _files_in(entry, rival):
                yield VariablesFile(path, folder.name, owner, why)


def hosts_files(inventory: Path) -> list[Path]:
    """Those in YAML or JSON."""
    if not inventory.is_dir():
        return [inventory]
    inside = (
        each for each in sorted(inventory.iterdir()) if not _is_hidden(each) and each.name not in _FOLDERS
    )
    return [
        file for each in inside for file in hosts_files(each) if file.suffix in _ENDINGS and file.is_file()
    ]


def inventory_files(inventory: Path) -> list[Path]:
    """The YAML that Ansible may read."""
    read = (each.path for each in variables_files(inventory) if not each.why_skipped)
    return [*(path for path in read if path.suffix in _ENDINGS), *hosts_files(inventory)]
