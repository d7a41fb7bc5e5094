"""The whole product in one thread: the real API and jobs, on fakeredis and a clock that we move."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from api.app import create_flask
from fatfish.core import clock, config, format, jobs
from fatfish.core.errors import TryAgain
from fatfish.core.store import due_key
from fatfish.wiring import assemble
from tests.support.bridge import OWNER_QQ, signed
from tests.support.settings import ADMIN_TOKEN, aimed_at
from worker import run
from worker.jobs import WORK

run.load()


def beijing(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Asia/Shanghai"))


class World:
    def __init__(self, env, db, model, bridge, traveller):
        self.app = assemble(env, db, nudge=lambda kind, key, delay: None)
        self.model, self.bridge, self._traveller = model, bridge, traveller
        format.open_store(self.app)
        self.configure(**aimed_at(model, bridge))
        self.flask = create_flask(self.app)
        self.api = self.flask.test_client()
        self.api.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {ADMIN_TOKEN}"

    def configure(self, **patch):
        """Unlike the API, this lets a key follow its service to a new address."""
        config.rewrite(
            self.app,
            lambda old: config.merged(old, patch).model_dump(
                mode="json", by_alias=True, exclude_unset=True
            ),
        )

    def get(self, path, **query):
        return _checked(self.api.get(path, query_string=query))

    def post(self, path, **body):
        return _checked(self.api.post(path, json=body))

    def emit(self, event):
        """Deliver a QQ event. No job runs yet."""
        body, headers = signed(event)
        return self.flask.test_client().post("/qq/event", data=body, headers=headers)

    def qq(self, text, user=OWNER_QQ, group=None):
        """Write on QQ (in a group, with an @) and let her work. Returns what she sent back."""
        before = len(self.bridge.texts(group or user))
        event = self.bridge.mention(text, user, group) if group else self.bridge.event(text, user)
        assert self.emit(event).status_code == 204
        self.work()
        return self.bridge.texts(group or user)[before:]

    def chat(self, text):
        """Write in the console and let her work. Returns her reply, or None."""
        turn = self.post("/chat", text=text)["id"]
        self.work()
        hers = (m for m in self.get("/chat")["items"] if m["role"] == "assistant")
        return next((message["text"] for message in hers if message["turn"] == turn), None)

    def tick(self, kind, key="tick"):
        """What beat does."""
        with self.app.change() as change:
            change.owe(kind, key)
        self.work()

    def work(self):
        """Run every job that is due, until none is."""
        for _ in range(10_000):
            due, name = self._next_job()
            if due > clock.now().timestamp():
                return
            kind, _, key = name.partition(" ")
            self._traveller.shift(0.001)
            try:
                jobs.run(self.app, kind, key, *WORK[kind])
            except TryAgain:  # stands in for Celery's retry
                with self.app.change() as change:
                    change.owe(kind, key, clock.now() + timedelta(seconds=1))
            except jobs.StillFailing:
                pass
        raise AssertionError(f"{name} never finishes")

    def wait(self, **span):
        """Let time pass, running each job at its own time."""
        end = clock.now() + timedelta(**span)
        self.work()
        while (due := self._next_job()[0]) <= end.timestamp():
            self._traveller.move_to(clock.from_stamp(due + 0.001))
            self.work()
        self._traveller.move_to(max(end, clock.now()))

    def jump(self, to=None, **span):
        """Move the clock with nothing running, as if she were down. `to` is Beijing time."""
        self._traveller.move_to(beijing(to).timestamp() if to else clock.now() + timedelta(**span))

    def _next_job(self):
        heads = (self.app.db.zrange(due_key(q), 0, 0, withscores=True) for q in jobs.QUEUES)
        return min(((at, name) for head in heads for name, at in head), default=(float("inf"), ""))


def _checked(response):
    assert response.status_code < 300, response.text
    return response.json
