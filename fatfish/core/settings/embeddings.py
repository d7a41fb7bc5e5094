"""Settings for the embedder behind search by meaning."""

import os
from typing import Literal

from fatfish.core.settings.fields import Section, Token, Url, setting


class Embeddings(Section):
    enabled: bool = setting(
        True,
        "按意思找记忆：关掉或连不上时，只按字词找",
        "Search by meaning: when off or unreachable, words serve alone",
        common=True,
    )
    provider: Literal["ollama", "openai", "local"] = setting(
        "ollama",
        "向量服务：openai 指任何兼容的服务；local 在本机运行，要先装上同名的可选依赖",
        "Provider: openai is any compatible service; local needs the optional extra of that name",
    )
    base_url: Url = setting(
        os.environ.get("FATFISH_OLLAMA_URL") or "http://127.0.0.1:11434",
        "服务地址：记忆和聊天内容会发到这里",
        "Service address: memories and messages are sent to it",
    )
    api_key: Token = setting("", "向量服务的密钥", "Service key", secret=True)
    model: str = setting(
        "qwen3-embedding:0.6b",
        "向量模型：local 填模型库里的名字或一个文件夹",
        "Model: for local, a hub name or a folder",
        min_length=1,
        max_length=500,
    )
    min_score: float = setting(
        0.0,
        "相似度下限：低于它算不相关。0 表示跟着模型走（默认模型是 0.37，其他模型自动校准）",
        "Similarity floor: 0 follows the model (0.37 for the default; others are calibrated)",
        ge=0,
        le=0.99,
    )
    candidate_limit: int = setting(
        10, "字词和向量各给几个候选", "Candidates from words, and from vectors", ge=1, le=100
    )
    batch_size: int = setting(16, "每次请求几条", "Texts in a request", ge=1, le=256)
    max_per_pass: int = setting(64, "每轮最多几条", "Texts in a pass", ge=1, le=2000)
