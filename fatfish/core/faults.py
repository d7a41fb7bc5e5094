"""The words for what can be wrong. The doctor, the console's banner and alerts share them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

Level = Literal["ok", "off", "warn", "fail"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    code: str
    zh: str
    fix_zh: str
    en: str
    fix_en: str

    @property
    def whole_zh(self) -> str:
        return "。".join(filter(None, [self.zh, self.fix_zh]))

    @property
    def whole_en(self) -> str:
        return ". ".join(filter(None, [self.en, self.fix_en]))


def finding(check: str, level: Level, code: str = "ok", **facts: object) -> Finding:
    texts = _table().get(check, {}).get(code) or [f"{check}: {code}", ""] * 2
    return Finding(check, level, code, *(text.format(**facts) for text in texts))


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
