from tests.support.model import calls


def test_the_terminal_shows_a_sticker_with_her_words_or_alone(running, model):
    model.answers += [
        calls("fish_sticker", mood="抱抱"),
        "多穿点",
        calls("fish_sticker", mood="困"),
        "",
    ]

    assert running.run("chat", "-5度").stdout == "[抱抱] 多穿点\n"
    assert running.run("chat", "晚安").stdout == "[困]\n"
