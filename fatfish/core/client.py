"""The Redis client.

A turn makes about twenty calls, and redis-py's pool, retry and metrics layers cost three times what
the call itself does. So single commands go straight to a connection that is kept at hand.
"""

from collections import deque
from typing import TYPE_CHECKING, Any

import hiredis
import redis

if TYPE_CHECKING:
    Db = redis.Redis[str]
else:
    Db = redis.Redis

AT_HAND, POOLED = 24, 24


class Client(Db):
    def __init__(self, url: str) -> None:
        pool = redis.BlockingConnectionPool.from_url(
            url, decode_responses=True, max_connections=POOLED, timeout=10, socket_timeout=10
        )
        super().__init__(connection_pool=pool, decode_responses=True)
        # Each connects on first use, and the last one used is used next.
        self._idle = deque(pool.connection_class(**pool.connection_kwargs) for _ in range(AT_HAND))

    def execute_command(self, *args: Any, **options: Any) -> Any:
        try:
            connection = self._idle.pop()
        except IndexError:
            return super().execute_command(*args, **options)
        try:
            if _is_stale(connection):
                connection.disconnect()
            words: Any = (*args[0].split(), *args[1:])
            connection.send_packed_command([hiredis.pack_command(words)], check_health=False)
            return self.parse_response(connection, args[0], **options)
        finally:
            self._idle.append(connection)  # one that failed has disconnected itself

    def close(self) -> None:
        """Drop every connection, as before a fork. The client can still be used."""
        for connection in self._idle:
            connection.disconnect()
        self.connection_pool.disconnect()


def _is_stale(connection: Any) -> bool:
    """Whether the server has hung up since the last call, as it does when it restarts."""
    try:
        return bool(connection.is_connected and connection.can_read())
    except redis.ConnectionError:
        return True
