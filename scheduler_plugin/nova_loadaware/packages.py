"""A user's filters and weighers, which travel as a zip in base 64."""

import base64
import contextlib
import dataclasses
import io
import json
import re
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from nova_loadaware.policies import Definition

_DEFINITION = "nova_loadaware/policy.json"
_SUFFIX = ".policy.zip"
_NOT_THE_USERS = re.compile(
    r"/(nova|nova_loadaware|oslo_\w+|weighbridge/replay|importlib)/|<frozen |contextlib"
)


def _opened(package: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(base64.b64decode(package)))


@contextlib.contextmanager
def importable(package: str) -> Iterator[None]:
    """Its modules are forgotten afterwards, since the next policy may have another version of them."""
    if not package:
        yield
        return
    tops = {Path(name).parts[0].removesuffix(".py") for name in _opened(package).namelist()}
    for top in sorted(tops):
        if top in sys.stdlib_module_names or "-packages/" in repr(sys.modules.get(top)):
            raise ValueError(f"its package would hide the installed module {top}; rename it")

    def forget() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}

    with tempfile.NamedTemporaryFile(suffix=_SUFFIX) as file:
        file.write(base64.b64decode(package))
        file.flush()
        sys.path.insert(0, file.name)
        hidden = forget()
        try:
            yield
        finally:
            sys.path.remove(file.name)
            forget()
            sys.modules.update(hidden)


def traceback_of(error: BaseException) -> str:
    """From the user's first frame on. Call it while the package is importable, or the lines are missing."""
    told = traceback.TracebackException.from_exception(error)
    while told.stack and _NOT_THE_USERS.search(told.stack[0].filename):
        del told.stack[0]
    return re.sub(rf"[^\s\"(]*{re.escape(_SUFFIX)}/", "", "".join(told.format())).rstrip()


def bundled(plugin: str, definition: Definition) -> str:
    """The plugin's zip with the user's classes, and with the definition, from which it is rendered anew."""
    archive = io.BytesIO(base64.b64decode(plugin))
    with zipfile.ZipFile(archive, "a") as bundle:
        bundle.writestr(zipfile.ZipInfo(_DEFINITION), json.dumps(dataclasses.asdict(definition)))
        if definition.package:
            package = _opened(definition.package)
            for entry in package.infolist():
                bundle.writestr(entry, package.read(entry))
    return base64.b64encode(archive.getvalue()).decode()


def definition_in(bundle: Path) -> Definition | None:
    with contextlib.suppress(FileNotFoundError, KeyError), zipfile.ZipFile(bundle) as opened:
        return Definition(**json.loads(opened.read(_DEFINITION)))
    return None
