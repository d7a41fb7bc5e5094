import pytest

from fatfish.care import store
from fatfish.core import clock
from tests.support.bridge import OWNER_QQ


def remembered(world):
    return [memory["text"] for memory in world.get("/memories")["items"]]


def test_commands_need_no_model_skip_the_wait_and_are_not_history(world, model):
    world.configure(qq={"debounce": {"enabled": True}})
    world.post("/tasks", text="交房租", when="明天上午9点")
    world.post("/memories", text="主人喜欢吃芒果")
    expected = {"/help": "/undo", "／Status": "精力", "/tasks": "交房租", "/memories 芒果": "芒果"}
    for command, word in expected.items():
        [answer] = world.qq(command)
        assert word in answer and word in world.chat(command)
    assert model.chats == []

    world.chat("在吗")
    assert "/help" not in model.last_prompt


def test_a_command_counts_as_a_word_from_the_owner(world, app):
    world.jump(hours=5)
    asked = clock.now()
    world.chat("/help")

    assert store.load(app).heard_at == asked


def test_only_the_owner_in_private_has_commands(world, model):
    assert world.qq("/tasks", 30003) == ["收到：/tasks"]
    assert world.qq("/status/bar 是什么路径") and world.qq("/tasks", OWNER_QQ, 50005)
    assert len(model.chats) == 3


@pytest.mark.parametrize(
    ("words", "until"),
    [
        ("", "15:00"),
        ("３０", "14:30"),
        ("2h", "16:00"),
        ("两个小时", "16:00"),
        ("半小时", "14:30"),
        ("到下午5点", "17:00"),
        ("今天", "04:00"),
    ],
)
def test_quiet_takes_a_span_as_people_write_it(world, words, until):
    world.chat(f"/quiet {words}")
    assert world.get("/quiet")["until"][11:16] == until

    world.chat("/quiet 关")
    assert not world.get("/quiet")["quiet"]


def test_a_span_that_makes_no_sense_changes_nothing(world):
    assert "/quiet 30分钟" in world.chat("/quiet 随便")
    assert "30 天" in world.chat("/quiet 999999")
    assert not world.get("/quiet")["quiet"]


@pytest.mark.parametrize("yes", ["确认", "/forget 确认", "1"])
def test_forget_asks_first_and_then_leaves_no_trace(world, model, bridge, yes):
    world.post("/memories", text="主人的前任叫周宁")
    assert "周宁" in world.qq("/forget 周宁")[0] and remembered(world)

    world.qq(yes)
    world.wait(seconds=30)
    assert "忘掉了" in bridge.texts()[-1] and len(bridge.texts()) == 2
    assert remembered(world) == [] and model.chats == []
    assert "周宁" not in f"{world.get('/chat')} {world.get('/outbox')}"


def test_a_yes_to_something_else_deletes_nothing(world):
    world.post("/memories", text="主人的前任叫周宁")
    world.qq("/forget 周宁")
    world.qq("先不说这个")

    assert world.qq("确认") == ["收到：确认"] and remembered(world)


def test_undo_takes_back_turn_after_turn_and_what_was_learned(world, model):
    for text in ("早上好", "记住我对花生过敏", "十分钟后提醒我关火"):
        world.qq(text)
    assert remembered(world) and world.get("/tasks", show="open")["items"]

    world.post("/chat", text="/undo")
    world.post("/chat", text="/undo")
    world.wait(seconds=30)
    world.qq("在吗")
    assert "早上好" in model.last_prompt
    assert "花生" not in model.last_prompt and "关火" not in model.last_prompt
    assert remembered(world) == [] and world.get("/tasks", show="open")["items"] == []


def test_undo_during_the_wait_takes_back_only_what_is_unanswered(world, model):
    world.qq("早上好")
    world.configure(qq={"debounce": {"enabled": True}})
    world.qq("说错了的话")
    world.qq("/undo")
    world.wait(seconds=30)

    assert not model.saw("说错了") and "早上好" in str(world.get("/chat"))
