"""Ansible's own locked environment, which needs a newer Python than the kit does."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from weighbridge.errors import WeighbridgeError
from weighbridge.paths import PROJECT, cache_dir

PYTHONS = ">=3.12,<3.15"
LOCK = PROJECT / "locks" / "ansible.txt"


def _say(message: str) -> None:
    print(f"weighbridge: {message}", file=sys.stderr)


def _uv(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {"UV_SYSTEM_CERTS": "1", **os.environ, **variables}
    return subprocess.run([find_uv_bin(), *arguments], env=environment, capture_output=True, text=True)


def _python() -> str:
    """An installed Python if there is one, else one from conda-forge or, last, one that uv downloads."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))  # sudo takes it off PATH
    conda = cache_dir() / "environments" / "python"
    folders = [os.environ["PATH"], *map(str, sorted(pyenv.glob("versions/3.*/bin"))), str(conda / "bin")]
    found = _uv("python", "find", "--system", "--no-project", PYTHONS, PATH=os.pathsep.join(folders))
    if found.returncode == 0:
        return found.stdout.strip()
    if not shutil.which("micromamba"):
        _say("Ansible needs Python 3.12 or newer; asking uv for one")
        return PYTHONS
    _say("Ansible needs Python 3.12 or newer; installing one from conda-forge")
    shutil.rmtree(conda, ignore_errors=True)
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge", "-p", str(conda)]
    if subprocess.run([*create, "python=3.12"], stdout=sys.stderr).returncode:
        raise WeighbridgeError("micromamba could not install Python 3.12")
    return str(conda / "bin" / "python")


def ansible_bin() -> Path:
    """The folder with ansible-playbook, molecule and openstack, made on first need."""
    folder = cache_dir() / "environments" / f"ansible-{hashlib.sha256(LOCK.read_bytes()).hexdigest()[:16]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            steps: list[list[str | Path]] = [
                ["venv", "--no-project", "--python", _python(), folder],
                ["pip", "sync", "--python", folder, LOCK],
            ]
            _say(f"installing the Python packages of locks/ansible.txt in {folder}")
            for step in steps:
                if (done := _uv(*step)).returncode:
                    raise WeighbridgeError(f"Ansible could not be installed:\n{done.stderr.strip()}")
            os.sync()  # or a power cut could leave the mark beside empty files
            (folder / "complete").touch()
    return folder / "bin"


def ansible_environment() -> dict[str, str]:
    """The variables under which Ansible finds the kit's roles from any folder."""
    return {
        **os.environ,
        "PATH": os.pathsep.join([str(ansible_bin()), os.environ["PATH"]]),
        "ANSIBLE_CONFIG": str(PROJECT / "ansible.cfg"),
        "WEIGHBRIDGE_CACHE": str(cache_dir()),
    }


if __name__ == "__main__":
    print(ansible_bin())
