"""What a person does on a page."""

import json


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def choose_file(page, button, name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def say(page, text):
    """Write in the chat. Returns where her reply will be."""
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
    return page.locator("#lines .assistant", has_text=f"收到：{text}")
