import pytest

from tests.importing.samples import zipped


class Importer:
    """The routes, as the console and the command use them."""

    def __init__(self, world):
        self.world = world

    def preview(self, content, name="upload.zip"):
        body = zipped(content) if isinstance(content, dict) else content
        answer = self.world.api.post("/imports", query_string={"name": name}, data=body)
        assert answer.status_code == 200, answer.text
        self.world.work()
        return Outcome(self.world.get(f"/imports/{answer.json['id']}"))

    def __call__(self, content, name="upload.zip", **options):
        route = f"/imports/{self.preview(content, name)['id']}"
        self.world.post(f"{route}/run", **options)
        self.world.work()
        done = Outcome(self.world.get(route))
        assert done["state"] == "done"
        return done


class Outcome(dict):
    @property
    def new(self):
        return {count["code"]: count["new"] for count in self["counts"] if count["new"]}

    @property
    def left_out(self):
        return [(one["line"], one["code"], one["detail"]) for one in self["problems"]]


@pytest.fixture
def bring(world):
    return Importer(world)
