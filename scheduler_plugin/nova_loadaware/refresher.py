"""Refreshes a monitor in the background of each scheduler worker.

Nova builds filters and weighers in a parent process and then forks. No thread survives that, and Nova
offers no hook in the worker, so the thread starts from Python's own fork hook.
"""

import contextlib
import os
import sys
import threading
from typing import Any

from nova_loadaware.monitor import Monitor


def on_eventlet() -> bool:
    patcher = sys.modules.get("eventlet.patcher")  # on native threads Nova forbids importing it
    return bool(patcher and patcher.is_monkey_patched("thread"))


class Refresher:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._threads: dict[int, Any] = {}  # by process id
        # Always a native thread: an eventlet worker discards its hub, and so any green thread, just after
        # the fork. Eventlet's locks cannot be shared with a native thread, so this one never logs.
        self._threading = (
            sys.modules["eventlet.patcher"].original("threading") if on_eventlet() else threading
        )
        self._stopped = self._threading.Event()

    def start_in_workers(self) -> None:
        os.register_at_fork(after_in_child=self._after_fork)

    def start(self) -> None:
        """Start this process's thread, unless it has one."""
        pid = os.getpid()
        if pid in self._threads or self._stopped.is_set():
            return
        thread = self._threading.Thread(target=self._run, name="loadaware-refresher", daemon=True)
        if self._threads.setdefault(pid, thread) is thread:  # atomic, so racing requests start one
            self._stopped = self._threading.Event()  # an inherited one may have been locked at the fork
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
        self._monitor.refresh()
        while not self._stopped.wait(self._monitor.settings.refresh_interval):
            self._monitor.refresh()
