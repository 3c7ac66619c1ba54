"""Errors that the command line prints as one message, without a traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)


class WeighbridgeError(Exception):
    """Something that was asked for did not work."""

    exit_code = 1


class InputError(WeighbridgeError):
    """A file or an argument is wrong; the message names it and the cause."""

    exit_code = 2


def listing(heading: str, lines: Iterable[str]) -> WeighbridgeError:
    return WeighbridgeError("\n- ".join([heading, *lines]))


@contextmanager
def file_errors(about: object) -> Iterator[None]:
    """A path that cannot be used is the user's to correct; a full or broken disk is not."""
    try:
        yield
    except OSError as error:
        kind = WeighbridgeError if error.errno in _DISK_FAULTS else InputError
        raise kind(f"{about}: {error.strerror or error}") from error


@contextmanager
def cloud_errors(about: str) -> Iterator[None]:
    from keystoneauth1.exceptions import ClientException  # slow to import, and most commands need no cloud
    from openstack.exceptions import SDKException

    try:
        yield
    except (SDKException, ClientException) as error:
        raise WeighbridgeError(f"{about}: {error}") from error


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Whatever goes wrong is told as the kit's own error, under that subject."""
    try:
        yield
    except Exception as error:
        raise WeighbridgeError(f"{subject}: {cause(error)}") from error


def cause(error: Exception) -> str:
    return str(error) if isinstance(error, WeighbridgeError) else f"{type(error).__name__}: {error}"
