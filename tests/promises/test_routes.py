import pytest


def test_when_reads_a_sentence_in_the_configured_zone(world):
    assert world.get("/when", text="每周一早上叫我", now="2026-04-08T14:20:00") == {
        "at": "2026-04-13T08:00:00+08:00",
        "spoken": "2026年4月13日 周一 08:00",
        "repeat": "每周一",
        "repeatEn": "every week on Mon",
    }
    world.configure(timezone="Asia/Tokyo")
    assert (
        world.get("/when", text="八点", now="2026-04-08T00:00:00Z")["at"]
        == "2026-04-08T20:00:00+09:00"
    )


@pytest.mark.parametrize(
    "query",
    [{}, {"text": "改天"}, {"text": "明天", "now": "soon"}, {"text": "明天", "now": "0001-01-01"}],
)
def test_when_refuses_what_it_cannot_read(world, query):
    assert world.api.get("/when", query_string=query).status_code == 422


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"text": "吃药"}, "when"),
        ({"text": "吃药", "when": "昨天"}, "when"),
        ({"text": " ", "when": "明天"}, "text"),
        ({"text": "药" * 501, "when": "明天"}, "text"),
        ({"text": "吃药", "when": "明天", "scope": "person:bili:1"}, "scope"),
    ],
)
def test_a_bad_task_is_refused_by_its_field(world, body, field):
    answer = world.api.post("/tasks", json=body)

    assert (answer.status_code, answer.json["error"]["field"]) == (422, field)
    assert world.get("/tasks")["items"] == []


def test_the_list_puts_open_tasks_first_by_time(world):
    closed = world.post("/tasks", text="丁", when="1分钟后")["id"]
    world.post(f"/tasks/{closed}/cancel")
    world.post("/tasks", text="丙", when="后天")
    world.post("/tasks", text="乙", when="明天")
    world.post("/tasks", text="甲", kind="followup")

    def texts(**query):
        return "".join(task["text"] for task in world.get("/tasks", **query)["items"])

    assert (texts(), texts(show="open"), texts(show="closed")) == ("甲乙丙丁", "甲乙丙", "丁")
    assert texts(limit=2, offset=1) == "乙丙"
    assert texts(scope="group:1") == ""


def test_a_person_has_two_hundred_open_tasks_at_most(world):
    made = [world.post("/tasks", text=f"事{n}", when="明天")["id"] for n in range(200)]
    assert world.api.post("/tasks", json={"text": "多的", "when": "明天"}).status_code == 422

    assert world.api.delete(f"/tasks/{made[0]}").status_code == 200

    assert world.api.get(f"/tasks/{made[0]}").status_code == 404
    assert world.post("/tasks", text="多的", when="明天")["state"] == "pending"


def test_when_takes_an_offset_whose_plus_was_not_escaped(world):
    response = world.api.get("/when?text=半小时后&now=2026-03-11T14:20:00+09:00")

    assert response.json["at"] == "2026-03-11T13:50:00+08:00"


@pytest.mark.parametrize(
    "sentence", ["明晚八点给绿萝浇水", "明晚八点提醒我给绿萝浇水", "给绿萝浇水，明晚八点"]
)
def test_a_whole_sentence_gives_the_deed_and_the_time(world, sentence):
    task = world.post("/tasks", text=sentence)

    assert (task["text"], task["dueAt"][8:16]) == ("给绿萝浇水", "11T20:00")


def test_a_new_hour_keeps_the_repeat_as_its_preview_says(world):
    task = world.post("/tasks", text="吃药", when="每天7点半")["id"]

    preview = world.get("/when", text="早上9点", task=task)
    edited = world.api.patch(f"/tasks/{task}", json={"when": "早上9点"}).json

    assert (edited["dueAt"], edited["repeat"]) == ("2026-03-11T09:00:00+08:00", "每天")
    assert (preview["at"], preview["repeat"]) == (edited["dueAt"], edited["repeat"])
