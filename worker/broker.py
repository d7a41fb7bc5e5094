"""Publishing nudges. `send_task` spends most of its time routing, declaring and making clients."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from celery import Celery, uuid
from kombu import Producer
from kombu.exceptions import OperationalError
from kombu.transport.redis import Channel
from kombu.utils.json import dumps
from redis import RedisError

from fatfish.core.store import Db, queue_of


class Nudger:
    """Celery and kombu make the message; our own client puts it on the queue, from any thread."""

    def __init__(self, app: Celery, db: Db) -> None:
        self._app, self._db = app, db

    def __call__(self, kind: str, key: str, delay: float) -> None:
        headers, properties, body, _ = self._app.amqp.as_task_v2(
            uuid(),
            kind,
            (key,),
            countdown=delay if delay > 0 else None,
            ignore_result=True,
            argsrepr=key,
            kwargsrepr="{}",
        )
        # A nudge that is lost is made up for by the sweep.
        with suppress(OperationalError, RedisError, OSError):
            self._producer.publish(body, routing_key=queue_of(kind), headers=headers, **properties)

    @cached_property
    def _producer(self) -> Producer:
        db = self._db

        class Outgoing(Channel):
            def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
                db.lpush(queue, dumps(message))

        channel = Outgoing(self._app.connection_for_write().transport)  # type: ignore[no-untyped-call]
        return Producer(channel, auto_declare=False)
