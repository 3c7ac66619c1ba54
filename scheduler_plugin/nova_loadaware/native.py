"""Native threads, whether or not eventlet has replaced them."""

import sys
import threading as _threading
from typing import Any


def on_eventlet() -> bool:
    patcher = sys.modules.get("eventlet.patcher")  # on native threads Nova forbids importing it
    return bool(patcher and patcher.is_monkey_patched("thread"))


threading: Any = sys.modules["eventlet.patcher"].original("threading") if on_eventlet() else _threading
