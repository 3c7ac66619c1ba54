"""Repeats a refresh in the background of each scheduler worker.

Nova builds filters and weighers in a parent process and then forks. No thread survives that, and Nova
offers no hook in the worker, so the thread starts from Python's own fork hook.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

from nova_loadaware.native import threading


class Refresher:
    """`refresh` must never raise, and never log: eventlet's locks cannot be shared with a native thread."""

    def __init__(self, refresh: Callable[[], None], interval: float) -> None:
        self._refresh, self._interval = refresh, interval
        # Always native threads: an eventlet worker discards its hub, and so any green thread, after the fork.
        self._threads: dict[int, Any] = {}  # by process id
        self._stopped = threading.Event()

    def start_in_workers(self) -> None:
        os.register_at_fork(after_in_child=self._after_fork)

    def start(self) -> None:
        """Start this process's thread, unless it has one."""
        pid = os.getpid()
        if pid in self._threads or self._stopped.is_set():
            return
        thread = threading.Thread(target=self._run, name="loadaware-refresher", daemon=True)
        if self._threads.setdefault(pid, thread) is thread:  # atomic, so racing requests start one
            self._stopped = threading.Event()  # an inherited one may have been locked at the fork
            try:
                thread.start()
            except RuntimeError:
                del self._threads[pid]
                raise

    def stop(self) -> None:
        self._stopped.set()

    def _after_fork(self) -> None:
        # A worker's own children are not workers. Nor is a child that subprocess is about to exec,
        # which runs fork hooks when it has a preexec_fn.
        forked_by = sys._getframe().f_back
        if self._threads or (forked_by and forked_by.f_globals.get("__name__") == "subprocess"):
            return
        with contextlib.suppress(RuntimeError):  # out of threads: the next request tries again, and logs
            self.start()

    def _run(self) -> None:
        self._refresh()
        while not self._stopped.wait(self._interval):
            self._refresh()
