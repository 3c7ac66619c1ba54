"""The choice of guests, against fake machines. No test here runs KVM."""

import pytest

from weighbridge.model.guests import guest_kind

WITH_KVM = {"proc/cpuinfo": "flags\t: fpu vmx sse2\n", "dev/kvm": ""}
NODE_ONLY = {"proc/cpuinfo": "flags\t: fpu hypervisor svm_lock\n", "dev/kvm": ""}
NO_MODULE = {"proc/cpuinfo": "flags\t: fpu svm\n"}


@pytest.mark.parametrize(
    ("declared", "machine", "own_images", "chosen"),
    [
        ("auto", WITH_KVM, False, "kvm"),
        ("auto", WITH_KVM, True, "kvm"),
        ("auto", NODE_ONLY, False, "container"),
        ("auto", NO_MODULE, False, "container"),
        ("auto", NODE_ONLY, True, "emulated"),
        ("emulated", WITH_KVM, False, "emulated"),
        ("container", WITH_KVM, False, "container"),
    ],
)
def test_the_kind_of_guest(fake_tree, declared, machine, own_images, chosen):
    assert guest_kind(declared, own_images, fake_tree(machine)) == chosen


@pytest.mark.parametrize(
    ("declared", "machine", "own_images", "cause"),
    [
        ("kvm", NODE_ONLY, False, "its CPU offers no virtualisation"),
        ("kvm", NO_MODULE, False, "no /dev/kvm"),
        ("container", NODE_ONLY, True, "no image of your own"),
    ],
)
def test_a_kind_that_cannot_work_is_refused(fake_tree, declared, machine, own_images, cause):
    with pytest.raises(ValueError, match=cause):
        guest_kind(declared, own_images, fake_tree(machine))
