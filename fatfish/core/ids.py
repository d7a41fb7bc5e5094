"""Short ids that sort by the time they were made."""

import secrets
import threading
import time

_lock = threading.Lock()
_last = 0


def new_id() -> str:
    """Within a process each is greater than the last, even if the clock steps back."""
    global _last
    with _lock:
        _last = microseconds = max(time.time_ns() // 1000, _last + 1)
    return f"{microseconds:013x}{secrets.token_hex(3)}"
