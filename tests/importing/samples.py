"""Small files in each format, as the programs write them."""

import io
import json
import zipfile


def jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_json(value):
    return json.dumps(value, ensure_ascii=False, indent=2)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def spoke(at, role, text, **more):
    return {"sessionId": "s1", "ts": f"{at}+08:00", "turn": 1, "role": role, "text": text} | more


DIARY = {
    "diary/tmp/20260301.jsonl": jsonl(
        spoke("2026-03-01T09:00:05", "user", "在景德镇烧的青花瓷杯子到了"),
        spoke("2026-03-01T09:00:05", "assistant", "快给我看看！\n拍一张嘛"),
        spoke("2026-03-01T09:01:00", "user", None, type="image", src="D:/media/a.jpg"),
        spoke("2026-03-01T09:02:10", "user", "嗯"),
        spoke("2026-03-01T09:02:40", "user", "嗯"),
        spoke("2026-03-01T23:00:00", "user", "【生物钟】该睡觉了"),
    ),
    "diary/tmp/20260301.digest.md": "## [09:00–09:02]\n主人的青花瓷杯子到了。\n",
    "diary/keywords.json": as_json({"20260301": "青花瓷/快递", "20260227": "爬山"}),
    "diary/2026/03/20260301.md": (
        "# 日记 20260301\n\n> 本地时区归档\n\n## 原始对话\n2026年3月1日\n\n```\n"
        "09:00  你：在景德镇烧的青花瓷杯子到了\n09:00  大肥鱼：快给我看看！ 拍一张嘛\n"
        "09:01  你：[图片]\n09:02  你：嗯\n09:02  你：嗯\n```\n\n"
        "## 图片\n![你 09:01](file:///D:/media/a.jpg)\n\n"
        "## 今日实时摘要\n### [09:00–09:02]\n主人的青花瓷杯子到了。\n\n"
        "## 情绪变化（你 / 大肥鱼）\n2026年3月1日\n09:00–09:02  你:期待→满足\n"
    ),
    "diary/2026/02/20260227.md": (
        "# 日记 20260227\n\n## 原始对话\n2026年2月27日\n\n```\n"
        "20:15  你：明天去爬香山\n20:16  大肥鱼：带够水\n```\n"
    ),
}

WHALE = {
    "whale-loli.md": (
        "# 鲸鱼娘记忆 · whale-loli.md\n\n> 每次开口前先看这里。\n\n"
        "# 固定记忆（不自动删除，定期合并去重）\n\n## 任务目标\n\n"
        "## 用户约束/偏好\n- 不要叫我老板\n\n"
        "## 待办\n- 给绿萝换盆\n\n# 滚动摘要（最多80条，FIFO）\n\n"
        "- R0081 [2026-03-01 17:30] 摘要：聊了换显卡的事\n\n"
        "# 最近详细区（最近 5 轮）\n\n- R0081 [2026-03-01 17:30] 摘要：聊了换显卡的事\n\n"
        "# 归档索引\n\n- archive/whale-loli/2026-02-20.md（1 条）\n"
    ),
    "archive/whale-loli/2026-02-20.md": (
        "# whale-loli 归档 · 2026-02-20\n\n- R0001 [2026-02-20 01:00] 摘要：修好了打印机\n"
    ),
}

MARCH_1 = 1772330400  # 2026-03-01 10:00 in Beijing

MEMORY_SEA = {
    "mem/longterm.jsonl": jsonl(
        {"ts": MARCH_1, "scope": "dm", "text": "对花生过敏", "importance": 9, "tier": "identity"},
        {"ts": MARCH_1, "scope": "dm", "summary": "明天拔牙", "importance": 4, "tier": "event"},
    ),
    "mem/memory_config.json": as_json({"halflife": {"fact": 40}, "hit_keep": 0.45}),
}

WIFE_MEMORY = {
    "wife-memory/memory.json": as_json(
        {
            "facts": [
                {"id": "a", "kind": "dislike", "text": "香菜", "firstSeen": MARCH_1 * 1000},
                {"id": "b", "kind": "date", "content": "生日是5月4日", "hits": 3},
                {"id": "c", "kind": "note", "firstSeen": MARCH_1},
            ],
            "emotions": [{"text": "被老板骂了，很难过"}],
            "archive": {"x": {"kind": "note", "text": "养过一只仓鼠"}},
            "outbound": [{"to": "somebody"}],
        }
    )
}

FAT_FISH = {
    "fat-fish/config.json": as_json(
        {
            "ownerName": "小林",
            "memory": {"baseHalfLifeDays": 50, "oldKnob": 1},
            "schedule": {"sleepStart": "25:99"},
            "bili": {"cookie": "SESSDATA=top-secret; bili_jct=0123; DedeUserID=1"},
        }
    ),
    "fat-fish/tasks.json": as_json(
        {
            "tasks": [
                {"text": "交房租", "dueAt": "2026-03-11T09:00:00+08:00", "status": "pending"},
                {"text": "取快递", "dueAt": "2026-03-01T09:00:00+08:00", "status": "pending"},
                {"text": "买花", "dueAt": "2026-03-12T09:00:00+08:00", "status": "done"},
                {"text": "吃药", "dueAt": "2026-02-01T21:30:00+08:00", "repeat": "daily"},
            ]
        }
    ),
    "fat-fish/memory/s1.json": as_json(
        [
            {
                "text": "住在杭州",
                "scope": "owner",
                "kind": "profile",
                "importance": 0.8,
                "pinned": True,
                "validFrom": "2026-02-01T10:00:00Z",
                "history": [{"text": "住在苏州"}],
                "source": {"kind": "user", "snippet": "我搬到杭州了"},
            },
            {"text": "养了一条柯基", "scope": "group:12345", "kind": "fact", "validFrom": MARCH_1},
        ]
    ),
    "fat-fish/archive/memory.jsonl": jsonl({"text": "学过小提琴", "kind": "fact"}),
    "fat-fish/live-chat.jsonl": jsonl(
        {"at": MARCH_1 * 1000, "session": "s1", "chat": "", "user": "早", "assistant": "早呀"}
    ),
}

CARD = {
    "card.json": as_json(
        {
            "spec": "chara_card_v2",
            "spec_version": "2.0",
            "data": {"name": "Mira", "personality": "calm"},
        }
    )
}

EVERYTHING = DIARY | WHALE | MEMORY_SEA | WIFE_MEMORY | FAT_FISH | CARD
