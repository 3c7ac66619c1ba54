"""Errors that the command line prints as one message, without a traceback."""


class WeighbridgeError(Exception):
    """Something that was asked for did not work."""

    exit_code = 1


class InputError(WeighbridgeError):
    """A file or an argument is wrong; the message names it and the cause."""

    exit_code = 2
