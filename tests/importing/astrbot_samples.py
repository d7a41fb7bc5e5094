"""An AstrBot data folder in small, with the tables and fields that AstrBot 4 writes."""

import json
import sqlite3
from contextlib import closing

KEY = "sk-astrbot-secret"
CONFIG = json.dumps(
    {
        "platform": [
            {"id": "default", "type": "aiocqhttp", "ws_reverse_token": KEY},
            {"id": "tg", "type": "telegram", "telegram_token": KEY},
        ],
        "provider": [{"key": [KEY]}],
        "admins_id": ["astrbot"],
        "timezone": "Asia/Tokyo",
    }
).encode("utf-8-sig")


def user(text, *added, who=""):
    note = f"<system_reminder>{who}Current datetime: 2026-03-01 11:00 (JST)</system_reminder>"
    return {"role": "user", "content": [{"type": "text", "text": t} for t in (text, *added, note)]}


def her(text):
    parts = [{"type": "think", "think": "想一想"}, {"type": "text", "text": text}]
    return {"role": "assistant", "content": parts}


def conversation(session, *messages):
    return {"user_id": session, "created_at": "2026-02-01 02:00:00.5", "content": list(messages)}


def document(text, session, **more):
    about = {"session_id": session, "importance": 0.8, "create_time": 1772330400.25, **more}
    return {"id": text, "text": text, "metadata": about}


def write(db, **tables):
    for name, rows in tables.items():
        db.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
        for row in rows:
            values = [json.dumps(v) if isinstance(v, list | dict) else v for v in row.values()]
            db.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", values)
    db.commit()


def database(**tables):
    with closing(sqlite3.connect(":memory:")) as db:
        write(db, **tables)
        return db.serialize()


TABLES = {
    "personas": [
        {"persona_id": "小鲸", "system_prompt": "你是小鲸。", "begin_dialogs": ["早", "早呀"]}
    ],
    "conversations": [
        conversation("default:FriendMessage:10001", user("我换工作了"), her("恭喜")),
        conversation("default:FriendMessage:30005", user("我养了乌龟")),
        conversation("tg:FriendMessage:10001", user("同号的另一个人")),
        conversation(
            "default:GroupMessage:777", user("吃啥", who="User ID: 30005, Nickname: 阿明\n")
        ),
        conversation("default:GroupMessage:10001_777", user("火锅")),
        conversation("webchat:FriendMessage:webchat!astrbot!a1", user("网页上说的")),
    ],
}
MEMORIES = database(
    documents=[
        document("我们聊了 | 他爱吃辣", "default:FriendMessage:10001", key_facts=["他爱吃辣"]),
        document(
            "阿明欠了钱", "livingmemory:global", source_session_id="default:FriendMessage:30005"
        ),
        document("群里约了爬山", "livingmemory:user:aiocqhttp:10001")
        | {"metadata": {"source_window": {"session_id": "default:GroupMessage:777"}}},
        document("有人要搬家", "livingmemory:global"),
        document("有人怕狗", None),
        document("他住校", "default:FriendMessage:10001"),
    ],
    memory_atoms=[{"parent_memory_id": "他住校", "content": "他住校", "status": "forgotten"}],
)
OTHER_PLUGIN = json.dumps({"ownerQQ": "5", "apiKey": KEY})
FOLDER = {
    "data/cmd_config.json": CONFIG,
    "data/data_v4.db": database(**TABLES),
    "data/plugin_data/astrbot_plugin_livingmemory/livingmemory.db": MEMORIES,
    "data/config/other_plugin.json": OTHER_PLUGIN,
}
BACKUP = {
    "manifest.json": "{}",
    "config/cmd_config.json": CONFIG,
    "databases/main_db.json": json.dumps({"platform_stats": [], **TABLES}),
    "directories/plugin_data/astrbot_plugin_livingmemory/livingmemory.db": MEMORIES,
    "directories/config/other_plugin.json": OTHER_PLUGIN,
}
