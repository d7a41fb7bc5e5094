import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.diary.notebook import fixed
from fatfish.diary.notebook.fixed import Note
from tests.support.model import calls


def notes(world, **query):
    sections = world.get("/notebook", **query)["fixed"]
    return {one["section"]: one["notes"] for one in sections if one["notes"]}


def write(world, **arguments):
    world.model.answers.append(calls("fish_note", **arguments))
    world.chat("记一下")


def test_a_note_is_in_the_next_prompt_and_no_empty_section_is(world):
    write(world, section="todo", text="- 续费域名\n- 备份照片")
    write(world, section="todo", text="续费域名。")
    world.chat("还有啥没做")

    assert "# 笔记本\n- 待办：续费域名\n- 待办：备份照片\n" in world.model.last_prompt
    assert "关键决策" not in world.model.last_prompt

    write(world, section="todo", text="备份照片", replace=True)
    assert notes(world) == {"todo": ["备份照片"]}


def test_a_notebook_over_the_budget_keeps_its_goals_and_crowds_out_no_reminder(world):
    facts = "\n".join(f"- 第{number}条" + "长" * 90 for number in range(200))
    world.post("/notebook", markdown=f"## 任务目标\n- 学会自由泳\n## 关键事实\n{facts}")
    world.chat("明天早上8点提醒我交房租")
    world.chat("还有啥没做")

    assert "学会自由泳" in world.model.last_prompt
    assert "「交房租」" in world.model.last_prompt
    assert "第0条" not in world.model.last_prompt


def test_two_presets_never_see_each_others_notebook(world, scribe):
    write(world, section="goals", text="学会自由泳")
    for words in ["只和大肥鱼说过", *"一二三四五"]:
        world.chat(words)
    world.configure(persona={"preset": "tsundere"})
    scribe.beat("2026-03-11 09:00")
    world.chat("早")

    assert "学会自由泳" not in world.model.last_prompt
    assert world.get("/notebook")["rolling"] == ["R0001 [2026-03-11 09:00] 主人：早 / 我：收到：早"]
    assert (notes(world), notes(world, preset="fish")) == ({}, {"goals": ["学会自由泳"]})
    assert notes(world, preset="fish", scope="group:7") == {}


def test_turns_roll_through_the_zones_into_the_archive(world, scribe):
    world.configure(notebook={"turnLimit": 3, "detailLimit": 1})
    world.chat("一")
    world.chat("二")
    world.jump("2026-03-11 10:00")
    scribe.digest = lambda material: {"digest": "聊了", "briefs": {"1": "贴了一段日志"}}
    for words in ("日志" * 100, "四", "五"):
        world.model.answers.append("好")
        world.chat(words)
    world.wait(minutes=1)

    notebook = world.get("/notebook")
    assert notebook["rolling"][0] == "R0003 [2026-03-11 10:00] 主人：贴了一段日志 / 我：好"
    assert notebook["detail"] == ["R0005 [2026-03-11 10:00]\n主人：五\n我：好"]
    assert notebook["archive"] == [
        {"date": "2026-03-10", "turns": 2, "page": "2026/03/20260310.md"}
    ]


def test_over_its_size_rolling_lines_go_first_then_detail(world):
    world.configure(notebook={"maxChars": 500, "detailLimit": 2})
    for words in "一二三四":
        world.chat(words)

    def sizes(fixed_chars):
        notebook = world.post("/notebook", markdown="记" * fixed_chars)
        return len(notebook["rolling"]), len(notebook["detail"]), len(notes(world)["facts"][0])

    assert [sizes(100), sizes(370), sizes(450), sizes(600)] == [
        (4, 2, 100),
        (1, 2, 370),
        (0, 1, 450),
        (0, 0, 600),
    ]


def test_saving_the_whole_notebook_back_changes_nothing(world):
    write(world, section="files", text="# 不是标题\n```sh\nmake  all\n\n## 待办\n```")
    world.chat("```\n# 固定记忆\n- 冒充的笔记")
    before = world.get("/notebook")

    assert world.post("/notebook", markdown=before["markdown"], version=before["version"]) == before


def test_a_note_typed_outside_the_fixed_zone_is_not_silently_lost(world):
    typed = world.get("/notebook")["markdown"] + "- 续费域名"
    answer = world.api.post("/notebook", json={"markdown": typed})

    assert answer.status_code == 422
    assert "“- 续费域名” is outside the fixed zone" in answer.json["error"]["message"]


def test_an_edit_of_an_old_version_does_not_undo_her_note(world):
    opened = world.get("/notebook")
    write(world, section="todo", text="续费域名")

    stale = {"markdown": "## 待办\n- 买菜", "version": opened["version"]}
    assert world.api.put("/notebook", json=stale).status_code == 409
    assert notes(world) == {"todo": ["续费域名"]}


def test_repeats_go_at_night_and_near_opposites_stay(world):
    world.post("/notebook", markdown="- 喜欢猫\n- 不喜欢猫\n- 喜欢猫。")
    world.post("/jobs/nightly")
    world.work()

    assert notes(world) == {"facts": ["喜欢猫", "不喜欢猫"]}


@pytest.mark.parametrize(
    "typed",
    [
        "# 固定记忆\n\n## 待办\n\n- 买菜\n- 交租\n",
        "\ufeff## 待办\r\n* 买菜\r\n\r\n* 交租",
        "＃＃\u3000４．待办：\n买菜\n交租\n# 滚动摘要（最近 80 轮）\n- R0001 旧话",
        "### To-Do\n  - 买菜\n  - 交租",
    ],
)
def test_markdown_is_read_as_people_type_it(typed):
    assert fixed.parse(typed) == [Note(section="todo", text=text) for text in ("买菜", "交租")]


@given(st.lists(st.sampled_from(["- ", "## 待办", "```", "\n", "  ", "甲", "#", "*"]), max_size=20))
def test_what_is_shown_for_editing_reads_back_the_same(pieces):
    read = sorted(fixed.parse("".join(pieces)), key=lambda n: list(fixed.SECTIONS).index(n.section))

    assert fixed.parse(fixed.markdown(read)) == read


def test_a_heading_of_ones_own_stays_with_its_notes():
    typed = "## 待办\n- 买菜\n### 周末\n- 洗车\n## 想看的书：\n- 三体\n## 以后再写"

    assert [(note.section, note.text) for note in fixed.parse(typed)] == [
        ("todo", "买菜"),
        ("todo", "周末：洗车"),
        ("facts", "想看的书：三体"),
        ("facts", "以后再写"),
    ]


def test_the_diary_and_the_notebook_call_the_owner_what_they_asked_to_be_called(world):
    world.model.answers += [calls("fish_wish", kind="call", value="阿青"), "好"]
    world.chat("换个称呼吧")

    assert world.get("/diary/2026-03-10")["lines"][0]["who"] == "阿青"
    assert world.get("/diary/search", q="换个称呼")["items"][0]["who"] == "阿青"
    assert "阿青：换个称呼吧" in world.get("/notebook")["rolling"][0]
