import json
import sqlite3
import tracemalloc
import zipfile
from contextlib import closing
from io import BytesIO

import pytest

from fatfish.core import journal
from fatfish.upkeep.importing import files
from fatfish.upkeep.importing.packing import is_astrbot_zip, pack
from fatfish.upkeep.importing.readers import astrbot
from tests.importing import astrbot_samples as samples
from tests.importing.astrbot_samples import BACKUP, FOLDER, conversation, database, her, user
from tests.importing.samples import zipped

OWNER = "person:owner"


@pytest.fixture
def home(world):
    world.post("/config", identity={"ownerQQ": ["10001"]})
    return world


def said(world):
    scopes = journal.scopes(world.app)
    return {s: [line.content for line in journal.between(world.app, s)] for s in scopes}


def known(world, scope=OWNER):
    return sorted(one["text"] for one in world.get("/memories", scope=scope)["items"])


def with_talk(*conversations):
    return {"cmd_config.json": samples.CONFIG, "data_v4.db": database(conversations=conversations)}


@pytest.mark.parametrize("source", [FOLDER, BACKUP], ids=["folder", "backup"])
def test_each_person_and_group_lands_in_its_own_scope(home, bring, source):
    done = bring(source)

    assert done.new == {"messages": 6, "memories": 3, "presets": 1} and not done.left_out
    assert said(home) == {
        OWNER: ["我换工作了", "恭喜"],
        "person:qq:30005": ["我养了乌龟"],
        "person:telegram:10001": ["同号的另一个人"],
        "group:777": ["吃啥", "火锅"],
    }
    group = list(journal.between(home.app, "group:777"))
    assert [(one.speaker, one.name) for one in group] == [("qq:30005", "阿明"), ("qq:10001", "")]
    assert group[0].at.timestamp() == 1772330400
    assert known(home) == ["他爱吃辣"]
    assert known(home, "person:qq:30005") == ["阿明欠了钱"]
    assert known(home, "group:777") == ["群里约了爬山"]
    assert bring(FOLDER).new == bring(BACKUP).new == {}


def test_what_mixes_people_waits_for_an_answer(home, bring):
    asked = {one["source"]: one["samples"] for one in bring.preview(FOLDER)["questions"]}
    bring(FOLDER)
    assert asked == {
        "webchat!astrbot": ["网页上说的"],
        "livingmemory:global": ["有人要搬家", "有人怕狗"],
    }

    answers = {"webchat!astrbot": OWNER, "livingmemory:global": "group:777"}
    assert bring(FOLDER, answers=answers).new == {"messages": 1, "memories": 2}
    assert "网页上说的" in said(home)[OWNER] and "有人怕狗" in known(home, "group:777")
    assert known(home) == ["他爱吃辣"]
    assert bring(FOLDER, answers=answers).new == {}


def test_an_administrator_is_not_taken_for_the_owner(home, bring):
    config = json.loads(samples.CONFIG) | {"admins_id": [30005]}

    done = bring(FOLDER | {"data/cmd_config.json": json.dumps(config)})

    assert "default:FriendMessage:30005" in [one["source"] for one in done["questions"]]
    assert said(home)["person:qq:30005"] == ["我养了乌龟"]


def test_a_number_on_an_unknown_platform_is_nobodys(home, bring):
    done = bring(FOLDER["data/data_v4.db"], "data_v4.db")

    assert done.new == {"presets": 1} and len(done["questions"]) == 6
    assert done.left_out == [(None, "database_alone", "")]


def test_a_database_is_known_under_another_name(home, bring):
    assert bring(FOLDER["data/data_v4.db"], "data_v4 (1).db").new == {"presets": 1}
    assert (None, "bad_database", "") in bring(FOLDER["data/data_v4.db"][:5000], "旧.db").left_out


def test_only_what_was_said_is_kept(home, bring):
    picture = user("[图片]")
    picture["content"].append({"type": "image_url", "image_url": {"url": "data:" + "A" * 200_000}})
    talk = conversation(
        "default:FriendMessage:10001",
        {"role": "user", "content": "Our previous history conversation summary: 从前"},
        her("Acknowledged the summary of our previous conversation history."),
        user("<RAG-Faiss-Memory>别人的事</RAG-Faiss-Memory>\n早", "[Related Knowledge] 资料"),
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        {"role": "tool", "content": "结果"},
        {"role": "_checkpoint", "content": {"id": "1"}},
        her("早呀"),
        user("这句", "<Quoted Message>\n原话\n</Quoted Message>"),
        picture,
    )

    assert not bring(with_talk(talk)).left_out
    assert said(home) == {OWNER: ["早", "早呀", "这句 [引用：原话]", "[图片]"]}


@pytest.mark.parametrize("name", ["data_v4.db", "databases/main_db.json"])
def test_pictures_count_towards_no_limit_and_are_never_held(home, bring, monkeypatch, name):
    for module in (files, astrbot):
        monkeypatch.setattr(module, "LARGEST", 100_000)
    picture, url = user("看"), "data:image/png;base64," + "A+/9" * 8_000_000
    picture["content"].append({"type": "image_url", "image_url": {"url": url}})
    talks = [conversation("default:FriendMessage:10001", picture, her("好看"))]
    empty = talks[0] | {"content": None}
    content = json.dumps({"conversations": talks}) if "json" in name else None
    upload = zipped(with_talk(*talks, empty) if content is None else BACKUP | {name: content})

    tracemalloc.start()
    done = bring(upload)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert said(home) == {OWNER: ["看 [图片]", "好看"]} and not done.left_out
    assert peak < len(url) / 2


def test_damage_is_named_and_the_rest_is_imported(home, bring):
    good = conversation("default:FriendMessage:10001", user("早"))
    folder = with_talk(good | {"content": "[{"}, good)

    done = bring(folder | {"plugin_data/x/livingmemory.db": samples.MEMORIES[:5000]})

    assert done.left_out == [(1, "not_json", "content"), (None, "bad_database", "")]
    assert done.new == {"messages": 1}


def test_the_plugins_export_is_read(home, bring):
    rows = [{"content": "他怕冷", "session_id": "livingmemory:user:aiocqhttp:30005"}]
    export = {"format": "livingmemory", "schema_version": 1, "memories": rows}

    bring(json.dumps(export).encode(), "export.json")

    assert known(home, "person:qq:30005") == ["他怕冷"]


def test_no_key_of_a_backup_is_uploaded(tmp_path):
    (backup := tmp_path / "backup.zip").write_bytes(zipped(BACKUP))

    pack(backup, packed := BytesIO())
    sent = zipfile.ZipFile(packed)

    assert is_astrbot_zip(backup) and len(sent.namelist()) == 3
    assert not any(samples.KEY.encode() in sent.read(name) for name in sent.namelist())


def test_the_command_reads_a_folder_in_use_and_asks(running, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "cmd_config.json").write_bytes(samples.CONFIG)
    with closing(sqlite3.connect(folder / "data_v4.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        samples.write(db, **samples.TABLES)
        before = {path: path.read_bytes() for path in folder.iterdir()}

        first = running.run("import", str(folder), input="somebody\nme\ny\n").stdout
        again = running.run("import", str(folder), "-y", "--assign", "webchat!astrbot=me").stdout

        assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert "Whose is webchat!astrbot?" in first and "Imported messages: 7" in first
    assert "Imported nothing new" in again
    assert not [path for path in (running.home / "media").rglob("*") if path.is_file()]


def on_platform(kind, *peers, admins=("astrbot",)):
    config = {"platform": [{"id": "bot", "type": kind}], "admins_id": admins}
    talks = [conversation(f"bot:FriendMessage:{peer}", user(f"我是{peer}")) for peer in peers]
    return with_talk(*talks) | {"cmd_config.json": json.dumps(config)}


def test_the_wechat_account_that_is_linked_here_is_the_owner(world, bring):
    world.post("/config", wechat={"owner": "o9cq_me@im.wechat"})

    done = bring(on_platform("weixin_oc", "o9cq_me@im.wechat"))

    assert not done["questions"] and said(world) == {OWNER: ["我是o9cq_me@im.wechat"]}


@pytest.mark.parametrize("kind", ["aiocqhttp", "qq_official"])
def test_where_nothing_says_who_the_owner_is_he_is_asked(world, bring, kind):
    world.post("/config", identity={"ownerQQ": []})

    def asked(**more):
        found = bring.preview(on_platform(kind, "111", "222", **more))["questions"]
        return [one["source"].rpartition(":")[2] for one in found]

    assert asked() == ["111", "222"] and asked(admins=["astrbot", "222"]) == ["222"]

    bring(on_platform(kind, "111", "222"), answers={"bot:FriendMessage:111": OWNER})

    assert said(world)[OWNER] == ["我是111"] and len(said(world)) == 2
