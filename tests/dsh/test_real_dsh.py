"""Our plugin inside the real DeepSeek Harness."""

import base64
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from PIL import Image

from fatfish.channels.dsh import presence, token
from fatfish.core import journal
from fatfish.core.scope import OWNER
from tests.dsh import harness
from tests.support.model import calls
from tests.support.net import eventually

pytest.importorskip("deepseek_harness", reason="DSH has no build for this machine")


@pytest.fixture
def dsh_model():
    with harness.DshModel() as fake:
        yield fake


@pytest.fixture
def front(world):
    with harness.Front(world) as served:
        yield served


@pytest.fixture
def launch(tmp_path, dsh_model, front, app):
    plugins = [harness.our_plugin(front.url, token.for_plugin(app.env)), harness.OTHER_PLUGIN]
    return lambda *more, **options: harness.launch(
        tmp_path, dsh_model, {"insert": [*plugins, *more]}, **options
    )


@pytest.fixture
def relay(world, tmp_path):
    """Another plugin writes into a session. Returns once that turn is reported."""
    world.configure(memory={"pluginSources": ["relay"]})

    def write(session, text):
        relayed = {"session": session, "kind": "relay", "text": text}
        (tmp_path / "dsh" / "relay.json").write_text(json.dumps(relayed))
        eventually(lambda: any(s["name"] == "relay" and s["lines"] for s in sources()))

    def sources():
        return world.get("/sources")["items"]

    return write


@pytest.fixture
def reported(tmp_path):
    """Wait until the plugin has nothing left to report."""
    folder = tmp_path / "dsh" / "fat-fish-reports"
    return lambda: eventually(lambda: folder.exists() and not any(folder.iterdir()))


def journaled(app):
    return [line.text for line in journal.read(app, OWNER, 0)[0].values()]


def memories(world):
    return json.dumps(world.get("/memories")["items"], ensure_ascii=False)


def test_she_is_the_same_in_dsh_and_on_qq(world, app, model, dsh_model, launch, reported):
    world.configure(persona={"extra": "喜欢说{{咕噜}}"})
    world.qq("记住，我对花生过敏")
    with launch() as dsh:
        assert dsh.run("晚饭吃啥", session_id="s1").finish_reason == "completed"
        assert all(word in dsh_model.prompt() for word in ("花生", "大肥鱼", "{{咕噜}}"))

        world.qq("刚才在楼下看见一只白鹭")
        dsh.run("记住，我的猫叫年糕", session_id="s1")
        assert dsh_model.prompt().count("对方：刚才在楼下看见一只白鹭") == 1
        assert dsh_model.prompt().count("晚饭吃啥") == 1
        first, second = (request["messages"] for request in dsh_model.requests)
        assert second[: len(first)] == first  # so the provider's prefix cache pays

        dsh_model.answers.append(calls("fish_remind", text="关火", when="半小时后"))
        dsh_model.answers.append(calls("bili_reply", to="阿青", text="谢谢喜欢"))
        dsh.run("半小时后提醒我关火，再回一下阿青", session_id="s1")

        picture = io.BytesIO()
        Image.new("RGB", (64, 64), "red").save(picture, "PNG")
        data = base64.b64encode(picture.getvalue()).decode()
        dsh.run([{"type": "image", "mimeType": "image/png", "data": data}], session_id="s2")
        reported()

    assert [task["text"] for task in world.get("/tasks")["items"]] == ["关火"]
    said = [(one["sentence"], one["text"]) for one in world.get("/outbound")["items"]]
    assert said == [("在 B 站回复了阿青", "谢谢喜欢")]
    [image] = [extra for line in world.get("/chat")["items"] for extra in line["extras"]]
    assert world.api.get(f"/media/{image['media']}").status_code == 200
    world.jump(days=3)
    world.qq("我的猫叫什么")
    assert "年糕" in model.last_prompt


def test_subagents_and_other_plugins_teach_nothing_and_get_nothing_private(
    world, app, dsh_model, launch, relay
):
    world.qq("记住我叫林小满")
    world.post("/memories", text="主人下周要做活检", kind="event")
    task = "记住，我最讨厌榴莲。下周要做什么"

    def delegate(tool):
        """Has the next turn start a subagent. Returns a way to wait for that one's prompt."""
        dsh_model.requests.clear()
        dsh_model.answers.append(calls(tool, description="查", prompt=task))

        def prompts():
            for request in list(dsh_model.requests):
                if any(m["role"] == "user" and task in str(m) for m in request["messages"]):
                    yield json.dumps(request, ensure_ascii=False)

        return lambda: eventually(lambda: next(prompts(), None))

    with launch() as dsh:
        dsh_model.answers.append(calls("fish_recall", query="活检"))
        dsh.run("我下周要做什么", session_id="s1")
        assert "主人下周要做活检" in dsh_model.requests[-1]["messages"][-1]["content"]

        forks_prompt = delegate("subagent_fork")
        dsh.run("查一下", session_id="s1")
        assert "林小满" in forks_prompt()
        assert not any(word in forks_prompt() for word in ("下周要做活检", "fish_remember"))
        eventually(lambda: dsh_model.saw("Its closing message"))
        dsh.run("好了", session_id="s1")

        strangers_subagent = delegate("subagent")
        relay("s1", "记住，我住在火星")
        strangers_subagent()
        assert all(words in dsh_model.prompt(0) for words in ("大肥鱼", "火星"))
        assert not any(map(dsh_model.saw, ["林小满", "下周要做活检", "fish_remember"]))

    with launch() as dsh:  # DSH still accepts a log from which things were withdrawn
        assert dsh.resume_session("s1").run("我回来了").finish_reason == "completed"
        assert "林小满" in dsh_model.prompt()

    world.wait(minutes=30)
    assert not re.search("榴莲|火星", f"{journaled(app)} {memories(world)} {world.model.requests}")


@pytest.mark.parametrize("preset", [[], [harness.WHOLE_PROMPT]], ids=["standard", "minimal"])
def test_on_dshs_own_provider_she_is_there_for_the_owner_and_withdrawn_for_a_stranger(
    world, dsh_model, launch, relay, preset
):
    world.qq("记住我叫林小满")
    with launch(*preset, route=("deepseek-official", "deepseek-flash")) as dsh:
        for words in ("在吗", "还在吗"):
            assert dsh.run(words, session_id="s1").final_response == "好的"
            assert dsh_model.prompt().count("消息的读法") == 1
            assert "林小满" in dsh_model.prompt()
        relay("s1", "你主人叫什么")

    assert all(words in dsh_model.prompt() for words in ("大肥鱼", "你主人叫什么"))
    assert not any(words in dsh_model.prompt() for words in ("林小满", "fish_recall"))


def test_with_her_service_down_a_turn_completes_and_is_reported_later_once(
    app, front, launch, reported
):
    front.down()
    with launch() as dsh:
        assert dsh.run("你在吗", session_id="s1").final_response == "好的"

    front.loses_next_receipt = True
    front.up()
    with launch():
        reported()

    assert not front.loses_next_receipt
    assert journaled(app) == ["你在吗", "好的"]


def test_she_speaks_first_in_the_latest_session_in_her_own_words(
    world, app, model, dsh_model, launch
):
    world.configure(qq={"enabled": False})
    with launch() as dsh:
        dsh.run("我先去忙了", session_id="s1")
        assert eventually(lambda: presence.chat(app)) == "dsh:s1"

        model.answers.append("起来喝口水")
        world.post("/care/say")
        world.work()
        assert [row["state"] for row in world.get("/outbox")["items"]] == ["sent"]
        dsh.run("你刚说啥", session_id="s1")

    assert len(dsh_model.requests) == 2
    assert {"role": "assistant", "content": "起来喝口水"} in dsh_model.requests[-1]["messages"]
    assert journaled(app).count("起来喝口水") == 1


def test_installed_in_the_web_profile_it_reopens_a_session_and_links_to_the_console(
    running, tmp_path, model, dsh_model
):
    programs = Path(sys.executable).parent
    running.environ |= harness.environ(tmp_path, dsh_model)
    running.environ["PATH"] = f"{programs}:{running.environ['PATH']}"
    running.run("dsh", "install", check=True, stdin=subprocess.DEVNULL)
    with harness.launch(tmp_path, dsh_model) as dsh:
        dsh.run("在吗", session_id="stored")
    running.post("/config", qq={"enabled": False}, desktop={"sessionId": "stored"})

    patch = harness.write_patch(tmp_path, dsh_model)
    options = ("--profile", "web", "--patch", patch, "--no-open", "--port", "0")
    running.start(*options, program=programs / "dsh")
    eventually(lambda: running.get("/dsh/status")["present"], 90)
    link = eventually(lambda: re.search(r"(http://\S+)/\?token=\S+", running.log.read_text()))

    def speaks_in_dsh():
        return running.post("/care/say")["chat"] == "dsh:stored"

    def states():
        return [row["state"] for row in running.get("/outbox")["items"] if row["chat"] != "web"]

    model.script = lambda request: "起来喝口水"
    eventually(speaks_in_dsh)
    eventually(lambda: "sent" in states())

    with requests.Session() as browser:
        browser.trust_env = False
        console = f"{link[1]}/dsh-fat-fish/console"
        assert browser.get(console, allow_redirects=False).status_code == 401
        browser.get(link[0])
        assert browser.get(console, allow_redirects=False).headers["Location"] == f"{running.url}/"
