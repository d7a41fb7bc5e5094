import json
import re
from datetime import timedelta

import pytest

from fatfish.core import clock, journal
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.diary import digesting, reflection
from tests.support.world import beijing


class Scribe:
    """Plays the background model for the diary, and writes talk straight into the journal."""

    def __init__(self, world):
        self.world = world
        self.digested, self.reflected = [], []
        self.digest = lambda material: {"digest": f"第{len(self.digested)}条摘要"}
        self.notes = lambda material: {"feelings": "先紧张后高兴", "keywords": ["面试", "火锅"]}
        world.model.script = self.answer
        world.configure(diary={"digestChunk": 5})

    def answer(self, request):
        instructions, material = (request["messages"][at]["content"] for at in (0, -1))
        if instructions == digesting.INSTRUCTIONS:
            self.digested.append(material)
            answer = self.digest(material)
        elif instructions.startswith(reflection.INSTRUCTIONS):
            self.reflected.append(material)
            answer = self.notes(material)
        else:
            return None
        return json.dumps(answer) if isinstance(answer, dict) else answer

    def retell(self):
        """Digests hold the very words, as a careless model's might."""
        self.digest = lambda material: {"digest": re.sub(r"^.*\n", "", material)}

    def said(self, *texts, at=None, scope=OWNER, chat=WEB, **fields):
        start = beijing(at) if at else clock.now()
        lines = [
            Line.new(
                chat, **{"at": start + timedelta(milliseconds=n), "speaker": "owner", **fields}
            ).but(text=text)
            for n, text in enumerate(texts)
        ]
        with self.world.app.change() as change:
            for line in lines:
                journal.append(change, scope, line)
        return lines

    def beat(self, at=None):
        if at:
            self.world.jump(at)
        self.world.tick("background.seal-all")


@pytest.fixture
def scribe(world):
    return Scribe(world)
