import json

import pytest

from fatfish.memory import prompts


class Mind:
    """The memory API, and the background model's part in extraction and consolidation."""

    def __init__(self, world):
        self.world, self.model = world, world.model
        self._answers = {prompts.EXTRACT: [], prompts.CONSOLIDATE: []}
        world.model.script = self._script

    def add(self, text, **fields):
        return self.world.post("/memories", text=text, **fields)

    def add_all(self, *texts, **shared):
        items = [{"text": one} if isinstance(one, str) else one for one in texts]
        return self.world.post("/memories", items=items, **shared)["items"]

    def get(self, memory):
        return self.world.get(f"/memories/{memory['id']}")

    def edit(self, memory, **fields):
        response = self.world.api.patch(f"/memories/{memory['id']}", json=fields)
        assert response.status_code == 200, response.text
        return response.json

    def delete(self, memory):
        assert self.world.api.delete(f"/memories/{memory['id']}").status_code == 200
        self.world.work()

    def all(self, **query):
        return self.world.get("/memories", **query)["items"]

    def texts(self, **query):
        return sorted(memory["text"] for memory in self.all(**query))

    def recalled(self, q, **query):
        return [hit["text"] for hit in self.world.get("/recall", q=q, **query)["items"]]

    def will_extract(self, *items):
        self.will_answer(prompts.EXTRACT, {"items": items})

    def will_answer(self, prompt, *answers):
        """Each is JSON, raw text, an HTTP status, or a function of the material giving one."""
        self._answers[prompt] += answers

    def asked(self, prompt=prompts.EXTRACT):
        """The material of each such request."""
        every = (request["messages"] for request in self.model.background)
        return [messages[1]["content"] for messages in every if messages[0]["content"] == prompt]

    def holders(self, text):
        """The keys in Redis that hold the text."""
        db = self.world.app.db
        readers = {
            "string": db.get,
            "hash": db.hgetall,
            "set": db.smembers,
            "list": lambda key: db.lrange(key, 0, -1),
            "zset": lambda key: db.zrange(key, 0, -1),
            "stream": db.xrange,
        }
        return [key for key in db.scan_iter() if text in f"{key} {readers[db.type(key)](key)}"]

    def _script(self, request):
        if not (queue := self._answers.get(request["messages"][0]["content"])):
            return None
        answer = queue.pop(0)
        answer = answer(request["messages"][1]["content"]) if callable(answer) else answer
        return json.dumps(answer, ensure_ascii=False) if isinstance(answer, dict) else answer


@pytest.fixture
def mind(world):
    return Mind(world)
