"""Where in a user's YAML files a key stands."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from weighbridge.inputs import inventory_files
from weighbridge.model.findings import Source


class Sources:
    def __init__(self, path: Path) -> None:
        """`path` is a file or an inventory's folder."""
        self._path = path
        self._files = inventory_files(path)
        self._marks: dict[str, list[tuple[Path, yaml.Node, yaml.Node]]] | None = None

    def find(self, keys: Sequence[str]) -> Source:
        """The file and line of the deepest of the keys that a file has."""
        best, found = 0, Source(str(self._path))
        for file, name, node in self._index().get(keys[0], ()) if keys else ():
            depth = 1
            for key in keys[1:]:
                if not (pair := next((each for each in pairs(node) if each[0].value == key), None)):
                    break
                (name, node), depth = pair, depth + 1
            if depth > best:
                best, found = depth, source_of(file, name)
        return found

    def syntax_errors(self) -> Iterator[str]:
        for file in self._files:
            try:
                yaml.compose(file.read_bytes(), yaml.CSafeLoader)
            except yaml.MarkedYAMLError as error:
                line = error.problem_mark.line + 1 if error.problem_mark else 1
                yield f"{file}, line {line}: {error.problem}"
            except (OSError, yaml.YAMLError) as error:
                yield f"{file}: {error}"

    def _index(self) -> dict[str, list[tuple[Path, yaml.Node, yaml.Node]]]:
        if self._marks is None:
            self._marks = {}
            for file in self._files:
                for name, node in _all_pairs(nodes(file), set()):
                    self._marks.setdefault(str(name.value), []).append((file, name, node))
        return self._marks


def nodes(file: Path) -> yaml.Node | None:
    """With the types that Ansible would give. None for a file that is no YAML, such as an INI inventory."""
    try:
        root: yaml.Node | None = yaml.compose(file.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError):
        return None
    return root


def source_of(file: Path, node: yaml.Node) -> Source:
    return Source(str(file), node.start_mark.line + 1)


def pairs(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _all_pairs(node: yaml.Node | None, seen: set[int]) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Shallow ones first. An alias is followed once."""
    if id(node) not in seen:
        seen.add(id(node))
        yield from pairs(node)
        for _, value in pairs(node):
            yield from _all_pairs(value, seen)
