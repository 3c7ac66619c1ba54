"""Which kind of guest the quick installer's lab runs."""

from pathlib import Path

VIRT_TYPES = {"kvm": "kvm", "container": "lxc"}  # any other guest is QEMU's


def why_no_kvm(machine: Path) -> str | None:
    """The device is not opened. It may be there on a machine whose CPU cannot run a guest."""
    if not {"vmx", "svm"} & set((machine / "proc/cpuinfo").read_text().split()):
        return "its CPU offers no virtualisation (neither vmx nor svm is in /proc/cpuinfo)"
    if not (machine / "dev/kvm").exists():
        return "it has no /dev/kvm (load the module kvm_intel or kvm_amd)"
    return None


def guest_kind(declared: str, own_images: bool, machine: Path = Path("/")) -> str:
    """`declared` is testbed_guests. Raises ValueError if that kind cannot work."""
    no_kvm = why_no_kvm(machine)
    if declared == "auto":
        return "kvm" if not no_kvm else "emulated" if own_images else "container"
    if declared == "kvm" and no_kvm:
        raise ValueError(f"is kvm, but this machine cannot run it: {no_kvm}")
    if declared == "container" and own_images:
        raise ValueError("is container, and such guests boot no image of your own")
    return declared
