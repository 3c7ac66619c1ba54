"""The kit's own files on the machine that runs Ansible."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterable
from pathlib import Path


def zipped_package(folder: str) -> str:
    """A package as Python imports it, in base 64. It is the same byte for byte until the source changes."""
    package, archive = Path(folder).resolve(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path in sorted(package.rglob("*.py")):
            entry = zipfile.ZipInfo(str(path.relative_to(package.parent)))
            zipped.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return base64.b64encode(archive.getvalue()).decode()


def fingerprint(paths: Iterable[str]) -> str:
    """Of the names and contents of these files, and of all under these folders."""
    digest = hashlib.sha256()
    for top in map(Path, paths):
        for path in filter(Path.is_file, [top, *sorted(top.rglob("*"))]):
            digest.update(f"{path.relative_to(top)}\0".encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
