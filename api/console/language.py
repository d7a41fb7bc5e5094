"""Chinese or English. A text is written once in both, side by side, as a setting's label is."""

from flask import request


def current() -> str:
    chosen = request.args.get("lang") or request.cookies.get("fatfish-lang")
    return "en" if chosen == "en" else "zh-CN"


def t(zh: str, en: str) -> str:
    return en if current() == "en" else zh
