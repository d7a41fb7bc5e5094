"""Measuring an embedder: each model has its own idea of how near unrelated texts are."""

from dataclasses import dataclass

from more_itertools import chunked

from fatfish.core.settings.embeddings import Embeddings
from fatfish.models import embeddings

SECONDS = 60
_KNOWN_FLOORS = {"qwen3-embedding:0.6b": 0.37}
# Each message is about its own memory and no other. Nobody's real memories are sent.
_PROBES = {
    "我不能碰哪种食物": "我一吃鸡蛋就起疹子",
    "家里的小动物还好吗": "我养了一只叫团子的仓鼠",
    "我靠什么挣钱": "我在出版社当编辑",
    "这个假期打算去哪儿": "我订了国庆去桂林的车票",
    "晚上老是翻来覆去": "我这阵子睡眠很差",
    "放点我爱听的": "我最喜欢爵士乐",
    "膝盖还疼不疼": "我打篮球时把腿摔伤了",
    "复习得怎么样了": "我下个月要考注册会计师",
    "手头有点紧": "我每个月要还四千块贷款",
    "阳台上的花开了": "我种了两盆月季",
    "电脑又开不了机": "我的笔记本用了六年，经常死机",
    "她老人家最近好吗": "我外婆一个人住在乡下",
}


@dataclass(frozen=True)
class Calibration:
    dimensions: int
    floor: float
    related: float
    """The mean cosine between a message and its memory."""
    unrelated: float


def measure(settings: Embeddings) -> Calibration:
    import numpy as np

    def vectors(texts: list[str], queries: bool) -> list[np.ndarray]:
        parts = chunked(texts, settings.batch_size)
        return [embeddings.embed(settings, p, seconds=SECONDS, queries=queries) for p in parts]

    messages, memories = vectors([*_PROBES], True), vectors([*_PROBES.values()], False)
    if len({part.shape[1] for part in messages + memories}) > 1:
        raise embeddings.Failed("malformed")
    cosines = np.vstack(messages) @ np.vstack(memories).T
    unrelated = cosines[~np.eye(len(cosines), dtype=bool)]
    floor = _KNOWN_FLOORS.get(settings.model) or unrelated.mean() + 1.5 * unrelated.std()
    return Calibration(
        dimensions=messages[0].shape[1],
        floor=round(float(np.clip(floor, 0.2, 0.95)), 2),
        related=round(float(cosines.diagonal().mean()), 2),
        unrelated=round(float(unrelated.mean()), 2),
    )
