import threading

import pytest

from fatfish.conversation import rhythm
from fatfish.conversation.rhythm import Shape
from fatfish.core import clock, events
from fatfish.core.line import Line
from fatfish.core.scope import WEB
from tests.support.model import calls, new_words
from tests.support.net import eventually

FRIEND, GROUP = 30003, 50005


@pytest.fixture(autouse=True)
def _waits(world):
    world.configure(qq={"debounce": {"enabled": True}})


@pytest.fixture
def notify(world, bridge):
    def tell(*states):
        for state in states:
            assert world.emit(bridge.typing(state)).status_code == 204
        world.work()

    return tell


@pytest.fixture
def types(world, notify):
    """Type for some seconds, as a bridge reports it, and send."""

    def typed(text, seconds=2):
        for second in range(0, seconds, 2):
            notify("goes on" if second else "starts")
            world.wait(seconds=2)
        notify("stops")
        world.qq(text)

    return typed


@pytest.fixture
def answered_after(world, bridge):
    def seconds():
        began, before = clock.now(), len(bridge.sent)
        while len(bridge.sent) == before:
            assert (clock.now() - began).seconds < 40
            world.wait(seconds=0.25)
        return (clock.now() - began).total_seconds()

    return seconds


def once(model, action):
    """Do this while the model thinks of its next answer."""

    def script(request):
        model.script = lambda request: None
        action()

    model.script = script


def test_she_holds_while_you_type_and_answers_once_soon_after(
    world, model, bridge, types, answered_after
):
    for text, seconds in [("我跟你说", 2), ("今天开会。", 40), ("开了好久。", 2)]:
        world.wait(seconds=1.5)
        types(text, seconds)

    assert answered_after() <= 3
    assert bridge.texts() == ["收到：我跟你说\n今天开会。\n开了好久。"]
    assert len(model.chats) <= 3


@pytest.mark.parametrize(
    ("after", "seconds"),
    [(["goes on"], 2.5), (["starts"], 8), (["starts", "goes on", "stops"], 3.5)],
    ids=["a stray notice", "a lost stop", "typed and deleted"],
)
def test_typing_that_comes_to_nothing_costs_no_second_request(
    model, types, notify, answered_after, after, seconds
):
    types("在吗？")
    notify(*after)

    assert answered_after() == pytest.approx(seconds, abs=0.3)
    assert len(model.chats) == 1


def test_a_slow_typist_is_given_longer_to_start_again(world, bridge, types, answered_after):
    for text in ("论文交了。", "一字没改！", "他看了吗？"):
        world.wait(seconds=4.5)
        types(text, 6)

    assert answered_after() < 6.5
    assert bridge.texts() == ["收到：论文交了。\n一字没改！\n他看了吗？"]


def test_a_stop_to_look_for_a_word_is_not_the_end(world, bridge, types, notify):
    types("论文交了。")
    notify("starts")
    world.wait(seconds=3)
    notify("stops")
    world.wait(seconds=3)
    types("一字没改！")
    world.wait(seconds=3)

    assert bridge.texts() == ["收到：论文交了。\n一字没改！"]


def test_endless_typing_ends_at_the_longest_wait(world, bridge, types, notify):
    world.configure(qq={"debounce": {"maxWaitMs": 10_000}})
    types("在吗")
    for _ in range(6):
        assert bridge.sent == []
        notify("starts")
        world.wait(seconds=1.7)

    assert bridge.texts() == ["收到：在吗"]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("是这样的，", Shape.TRAILING),
        ("two things:", Shape.TRAILING),
        ("那个", Shape.FRAGMENT),
        ("其实我...", Shape.FRAGMENT),
        ("so about yesterday", Shape.FRAGMENT),
        ("明天要不要一起去看电影", Shape.PLAIN),
        ("我今天把阳台上那几盆花都换了土还浇了水", Shape.LONG),
        ("他说“行吧。”", Shape.CLOSED),
        ("晚安❤️", Shape.CLOSED),
        ("really?", Shape.CLOSED),
    ],
)
def test_a_message_is_judged_by_its_length_and_its_last_mark(text, shape):
    assert rhythm.shape_of(Line.new(WEB, text=text)) is shape


def test_without_notices_an_open_message_waits_longer(world, answered_after):
    waits = []
    for user, text in enumerate(["吃了吗？", "明天要不要一起去看电影", "那个", "是这样的，"]):
        world.qq(text, FRIEND + user)
        waits.append(answered_after())

    assert waits == sorted(set(waits)) and waits[0] < 4 and waits[-1] < 9


def test_she_learns_that_someone_says_it_all_at_once(world, answered_after):
    for _ in range(12):
        world.qq("好困")
        wait = answered_after()
        world.jump(minutes=1)

    assert wait < 3


def test_she_learns_that_someone_is_slow(world, bridge):
    replies = []
    for _ in range(6):
        before = len(bridge.sent)
        for text in ("跟你说个事", "我那个同事", "居然辞职去开面包店了。"):
            world.qq(text)
            world.wait(seconds=9)
        world.wait(minutes=1)
        replies.append(len(bridge.sent) - before)

    assert replies[0] > 1 and replies[-2:] == [1, 1]


def test_the_set_waits_are_ceilings(world, answered_after):
    world.configure(qq={"debounce": {"shortWaitMs": 1000}})
    world.qq("是这样的，")

    assert answered_after() < 1.3


def test_a_drafts_tool_runs_only_if_nothing_more_comes(world, model, bridge, types):
    model.answers.append(calls("fish_remind", text="取件", when="明天下午3点"))
    types("取件那事交给你了")
    assert len(model.chats) == 1
    types("算了不用了")
    world.wait(seconds=5)
    assert world.get("/tasks")["items"] == []

    model.answers.append(calls("fish_remind", text="取件", when="明天下午3点"))
    types("还是交给你吧")
    assert world.get("/tasks")["items"] == []
    world.wait(seconds=5)
    assert len(world.get("/tasks")["items"]) == 1 and len(model.chats) == 4


def test_a_draft_is_not_used_again_when_its_turn_resumes(world, model, bridge, types):
    model.answers.extend([calls("fish_sticker", mood="开心"), 503, "给你"])
    types("来个表情。")
    world.wait(seconds=30)

    assert bridge.texts()[-1] == "给你"
    assert [one["role"] for one in model.chats[-1]["messages"]].count("tool") == 1


@pytest.mark.parametrize("second", ["说完了", calls("fish_remind", text="取件", when="明天3点")])
def test_a_message_at_the_last_moment_still_joins(world, model, bridge, second):
    """The draft is unusable, so she is asking again, after the wait, when it arrives."""
    model.answers.extend(["", second])
    world.qq("第一句。")
    world.wait(seconds=1)
    once(model, lambda: world.emit(bridge.event("第二句。")))
    world.wait(seconds=15)

    assert bridge.texts() == ["收到：第一句。\n第二句。"]
    assert world.get("/tasks")["items"] == []


def test_she_hangs_up_on_a_draft_and_counts_it(world, model, bridge, notify):
    def spent():
        return world.get("/usage")["total"]["requests"]

    def interrupt():
        world.emit(bridge.event("第二句。"))
        eventually(lambda: len(model.chats) == 2)
        hung_up.set()

    hung_up = threading.Event()
    once(model, interrupt)
    notify("starts", "stops")
    world.qq("第一句。")

    assert hung_up.wait(5) and spent() == 2
    world.wait(seconds=3)
    assert bridge.texts() == ["收到：第一句。\n第二句。"]


def test_nothing_leaves_early_when_the_model_is_away(world, model, bridge, types):
    model.failure = 503
    types("半小时后提醒我关火")
    assert bridge.sent == []

    world.wait(seconds=10)
    assert "关火" in bridge.texts()[0]


def test_a_refused_message_takes_no_other_of_its_burst_with_it(world, model, bridge):
    model.script = lambda request: 403 if "违禁" in str(request) else None
    for text in ("第一句", "违禁的话", "第三句", "第四句"):
        world.qq(text, FRIEND)
    world.wait(seconds=20)

    first, excuse, sorry, rest = bridge.texts(FRIEND)
    assert "没法回" in sorry
    assert (first, rest) == ("收到：第一句", "收到：第三句\n第四句") and "没法好好回" in excuse
    assert world.get("/state")["setAside"] == 1


def test_a_withdrawn_message_leaves_no_draft(world, app, bridge, types):
    types("密码是 4417")
    assert app.db.keys("ff:reply-draft:*")
    world.emit(bridge.recall(bridge.history[-1]))
    world.work()

    assert app.db.keys("ff:reply-draft:*") == []


def test_in_a_group_the_rest_of_a_question_needs_no_second_at(world, model, bridge):
    world.qq("问你个事", FRIEND, GROUP)
    world.wait(seconds=4)
    world.emit(bridge.event("哈哈", 40004, GROUP))
    world.emit(bridge.event("猫能吃葡萄吗？", FRIEND, GROUP))
    world.wait(seconds=10)
    world.emit(bridge.event("我去吃饭了", FRIEND, GROUP))
    world.wait(seconds=30)

    asked = new_words(model.chats[-1])
    assert len(bridge.sent) == 1 and "葡萄" in asked and "哈哈" not in asked


def test_a_busy_group_is_not_drafted_for_again_and_again(world, model, bridge):
    for member in range(10):
        world.qq("几点了？", FRIEND + member, GROUP)
        world.wait(seconds=2)
    world.wait(seconds=5)

    assert len(bridge.sent) == 1 and len(model.chats) <= 4


@pytest.fixture
def mid_reply(world, model, bridge, answered_after):
    world.configure(qq={"pacing": {"enabled": True}})
    model.answers.append("那就周六去\n早上八点出发\n记得带水")
    world.qq("去爬山吧？")
    answered_after()
    assert bridge.texts() == ["那就周六去"]


def test_a_message_between_her_bubbles_is_not_talked_over(world, model, bridge, mid_reply):
    world.qq("等等，周六我加班")
    world.wait(minutes=2)

    assert bridge.texts() == ["那就周六去", "收到：等等，周六我加班"]
    assert "从「早上八点出发」起的部分没发出去" in model.last_prompt
    assert "记得带水" not in str(world.get("/chat"))


def test_an_open_console_learns_that_her_other_bubbles_were_dropped(world, app, mid_reply):
    position = events.latest(app)

    world.qq("等等，周六我加班")
    world.wait(seconds=10)

    assert {"kind": "revised"} in [event for _, event in events.after(app, position, 1)]


def test_her_other_bubbles_leave_after_all_if_no_reply_replaces_them(
    world, model, bridge, mid_reply
):
    model.failure = 503
    world.qq("好呀")
    world.wait(seconds=70)
    model.failure = None
    world.wait(seconds=20)

    assert bridge.texts() == ["那就周六去", "早上八点出发", "记得带水", "收到：好呀"]


def test_two_errands_of_one_burst_stay_two(world, model, types):
    deeds = ["给妈妈打电话", "给爸爸打电话"]
    types("明早八点的事交给你了，妈妈一个电话")
    model.answers.extend(calls("fish_remind", text=deed, when="明早八点") for deed in deeds)
    types("爸爸也一个")
    world.wait(seconds=5)

    assert sorted(task["text"] for task in world.get("/tasks")["items"]) == deeds
