"""The recall sets: outside ones from a folder, and our own, which are model-labelled."""

import json
import random
import re
from datetime import datetime, timedelta
from pathlib import Path

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
AT = "2027-01-01T12:00:00"


def every(folder=None):
    """Lists of cases, by the set's name."""
    paths = sorted(folder.glob("recall-*.json")) if folder else []
    sets = {path.stem.removeprefix("recall-"): json.loads(path.read_bytes()) for path in paths}
    return sets | {
        "facts": facts(),
        "reworded": facts(kinds="~"),
        "everyday": facts("everyday"),
        "strangers": facts("strangers"),
        "small talk": unrelated("."),
        "long talk": unrelated("+"),
        "one fact": single_facts(),
        "relatives": relatives(),
        "outings": outings(),
        "transcripts": transcripts(),
    }


def _query(line, relevant):
    *context, text = line[2:].split(" / ")
    kind = {">": "direct", "~": "reworded", "!": "none"}.get(line[0], "unrelated")
    return {"text": text, "context": context, "kind": kind, "relevant": relevant}


def _lines(name):
    return (Path(__file__).parent / f"data/recall-{name}.txt").read_text("utf-8").splitlines()


def facts(name="facts", kinds=">!"):
    """A few dozen short facts about one person, as extraction writes them."""
    cases = []
    for line in _lines(name):
        if line.startswith("= "):
            memories, queries = [], []
            cases.append({"id": line[2:], "memories": memories, "queries": queries})
        elif line.startswith(("> ", "~ ", "! ", ". ", "+ ")):
            if line[0] in kinds:
                queries.append(_query(line, [memories[-1]["id"]] if line[0] in ">~" else []))
        elif line and not line.startswith("#"):
            memories.append({"id": str(len(memories)), "text": line, "at": AT})
    return cases


def unrelated(kind):
    """Talk of one kind that should find nothing, against each everyday store."""
    queries = [_query(line, []) for line in _lines("everyday") if line.startswith(f"{kind} ")]
    return [case | {"queries": queries} for case in facts("everyday")]


def single_facts(seed=0):
    """Each of those facts alone in a store, as on someone's first day."""
    rng = random.Random(seed)
    cases = []
    for case in facts():
        unanswered = [query for query in case["queries"] if not query["relevant"]]
        for memory in case["memories"]:
            queries = [query for query in case["queries"] if query["relevant"] == [memory["id"]]]
            queries += rng.sample(unanswered, 4)
            cases.append({"id": memory["text"], "memories": [memory], "queries": queries})
    return cases


_ASIDES = [
    "",
    "",
    "",
    "",
    "最近事情太多，脑子都乱了。",
    "刚才路上堵车，外卖也凉了，真倒霉。对了，",
]
_REMARKS = ["", "", "大家都挺羡慕的。", "上回见面还聊起这个，感觉特别亲切。"]
_RELATIONS = [
    "表姐",
    "表弟",
    "堂哥",
    "同事",
    "上司",
    "妹妹",
    "哥哥",
    "姑姑",
    "舅舅",
    "侄女",
    "邻居",
    "室友",
    "妈妈",
    "爸爸",
]
# An attribute's values, the ways to state it, to ask for it, and to pick someone out by it.
_ATTRIBUTES = [
    (
        "王婉清 李俊杰 赵欣怡 孙浩然 吴思琪 郑天宇 冯雅静 何子轩 马文博 高小燕",
        ["我{who}叫{it}。", "我有个{who}，名字是{it}。"],
        ["叫什么名字", "的名字是啥"],
        "叫{it}的人",
    ),
    (
        "23 27 31 34 38 42 46 53",
        ["我{who}今年{it}岁了。", "说起来，我的{who}都{it}了，看着挺年轻。"],
        ["多大了", "的年龄是多少", "今年几岁"],
        "{it}岁的那个人",
    ),
    (
        "155 160 163 168 172 176 181",
        ["我{who}身高{it}cm。", "我{who}个子有{it}厘米。"],
        ["有多高", "的身高是多少"],
        "身高{it}cm的人",
    ),
    (
        "1月9日 2月17日 4月23日 6月5日 7月30日 9月12日 11月26日",
        ["我{who}的生日是{it}。", "{it}是我{who}的生日，到时候得庆祝一下。"],
        ["的生日是哪天", "什么时候过生日"],
        "{it}过生日的人",
    ),
    (
        "河北保定 四川绵阳 广东汕头 福建泉州 辽宁大连 安徽芜湖 陕西西安 云南曲靖",
        ["我{who}的老家在{it}。", "我{who}是{it}人。", "我{who}来自{it}，那里风景不错。"],
        ["的老家在哪", "是哪里人", "的家乡是哪儿"],
        "老家在{it}的那位",
    ),
    (
        "北京 上海 深圳 苏州 长沙 天津",
        ["我{who}在{it}工作。", "我{who}现在在{it}上班。", "我{who}常年在{it}那边忙活。"],
        ["在哪里工作", "的工作地点是哪儿"],
        "在{it}上班的人",
    ),
    (
        "高中 大专 本科 硕士 博士",
        ["我{who}是{it}学历。", "我{who}读到了{it}毕业。"],
        ["是什么学历", "的教育背景怎么样"],
        "{it}学历的那个人",
    ),
    (
        "厨师 会计 快递员 摄影师 飞行员 销售经理 药剂师 建筑师",
        ["我{who}是一名{it}。", "我{who}的职业是{it}。", "我{who}的职位是{it}，干得不错。"],
        ["是做什么的", "的职业是什么", "是什么职位"],
        "当{it}的那个人",
    ),
    (
        "星河科技公司 蓝湾物流公司 安康医院 远航贸易集团 青禾设计工作室 恒信银行",
        ["我{who}在{it}工作。", "我{who}的单位是{it}。", "我{who}在{it}干了好多年。"],
        ["的单位叫什么", "在哪家公司"],
        "在{it}的那个人",
    ),
    (
        "钓鱼 书法 爬山 看电影 集邮 下围棋 做手工 跳舞",
        ["我{who}特别喜欢{it}。", "我{who}的爱好是{it}。", "我{who}一有空就去{it}。"],
        ["有什么爱好", "平时喜欢干什么"],
        "喜欢{it}的那个人",
    ),
    (
        "13800000417 13900000852 15000000339 18600000764 17700000128",
        ["我{who}的电话是{it}。", "我{who}的手机号是{it}。", "找我{who}就打{it}。"],
        ["的电话号码是多少", "的联系方式是什么"],
        "电话是{it}的人",
    ),
]


def relatives(seed=0, stores=30):
    """Facts about a few relatives, with look-alike questions about people and facts not stored."""
    rng = random.Random(seed)
    return [_relatives(rng, str(number)) for number in range(stores)]


def _relatives(rng, name):
    *known, stranger = rng.sample(_RELATIONS, rng.randint(3, 6))
    memories, told = [], {}
    for who in known:
        for attribute in rng.sample(range(len(_ATTRIBUTES)), rng.randint(3, 8)):
            values, statements, _, _ = _ATTRIBUTES[attribute]
            it = rng.choice(values.split())
            told[who, attribute] = (str(len(memories)), it)
            text = rng.choice(statements).format(who=who, it=it) + rng.choice(_REMARKS)
            memories.append({"id": str(len(memories)), "text": text, "at": AT})

    def ask(kind, subject, attribute, relevant):
        question = rng.choice(_ATTRIBUTES[attribute][2]) + rng.choice(["？", "来着？", "呀"])
        text = rng.choice(_ASIDES) + subject + question
        return {"text": text, "kind": kind, "relevant": relevant}

    queries = []
    for who, attribute in rng.sample(sorted(told), 3):
        queries.append(ask("direct", f"我{who}", attribute, [told[who, attribute][0]]))
        other = rng.choice([each for one, each in told if one == who and each != attribute])
        described = _ATTRIBUTES[other][3].format(it=told[who, other][1])
        relevant = [told[who, other][0], told[who, attribute][0]]
        queries.append(ask("described", described, attribute, relevant))
        queries.append(ask("stranger", f"我{stranger}", attribute, []))
        untold = [each for each in range(len(_ATTRIBUTES)) if (who, each) not in told]
        queries.append(ask("untold", f"我{who}", rng.choice(untold), []))
        stored = {it for _, it in told.values()}
        if unused := [it for it in _ATTRIBUTES[other][0].split() if it not in stored]:
            described = _ATTRIBUTES[other][3].format(it=rng.choice(unused))
            queries.append(ask("nobody", described, attribute, []))
    queries.append(ask("self", "我", attribute, []))
    return {"id": name, "memories": memories, "queries": queries}


_OUTINGS = [
    ("城市马拉松", "创业沙龙", "古籍展览", "产品发布会", "社区义卖", "年度招聘会", "咖啡品鉴会"),
    [
        ("我要去参加{name}，地点在{it}。", "广州 武汉 厦门 沈阳", ["在哪里举办", "的地点是哪儿"]),
        ("{name}的时间是{it}。", "下周三上午九点 4月12日晚上七点", ["是什么时候", "几点开始"]),
        ("听说{name}规模不小，有{it}人。", "三百 八百 两千", ["有多少人参加", "的规模有多大"]),
        ("{name}要持续{it}，挺久的。", "三天 两周 五天", ["要办多久", "会持续几天"]),
        ("{name}主要是{it}，很值得一去。", "交流经验、认识同行 展示新成果", ["的主要内容是什么"]),
    ],
]


def outings(seed=0, stores=15):
    """Wordier notes on a few events, and questions that sometimes open with an aside."""
    rng = random.Random(seed)
    names, details = _OUTINGS
    cases = []
    for number in range(stores):
        *planned, other = rng.sample(names, rng.randint(2, 4))
        memories, queries = [], []
        for name in planned:
            for statement, values, questions in rng.sample(details, 4):
                text = statement.format(name=name, it=rng.choice(values.split()))
                memories.append({"id": str(len(memories)), "text": text, "at": AT})
                for about, relevant in (name, [memories[-1]["id"]]), (other, []):
                    text = f"{rng.choice(_ASIDES)}那个{about}{rng.choice(questions)}来着？"
                    kind = "direct" if relevant else "stranger"
                    queries.append({"text": text, "kind": kind, "relevant": relevant})
        cases.append({"id": str(number), "memories": memories, "queries": rng.sample(queries, 8)})
    return cases


def transcripts(seed=0):
    """The facts as lines of a journal, each with her reply, among everyday talk."""
    rng = random.Random(seed)
    replies = ["记下啦", "原来是这样呀", "真的吗？再多说一点嘛", "嗯嗯，我在听", "哇，好厉害"]
    cases = facts()
    for case in cases:
        lines = []
        for hour, memory in enumerate(case["memories"]):
            at = (datetime.fromisoformat(AT) + timedelta(hours=hour)).isoformat()
            said = memory["text"].replace("主人", "我").replace("用户", "我")
            lines.append({"id": memory["id"], "text": f"主人: {said}", "at": at})
            lines.append({"id": f"{hour}+", "text": f"大肥鱼: {rng.choice(replies)}", "at": at})
        case["memories"] = lines
    return cases


def haystack(size, seed=0):
    """Sentences made of our own sets' clauses, so that common words are as common as in life."""
    rng = random.Random(seed)
    texts = [each["text"] for case in facts() + relatives() for each in case["memories"]]
    clauses = sorted({clause for text in texts for clause in re.split("[，。]", text) if clause})
    return [f"{'，'.join(rng.sample(clauses, 2))}（{number}）" for number in range(size)]
