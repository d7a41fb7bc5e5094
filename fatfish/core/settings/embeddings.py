"""Settings for the embedder behind search by meaning."""

from typing import Literal

from fatfish.core.settings.fields import Section, Url, setting


class Embeddings(Section):
    enabled: bool = setting(True, "按意思找记忆", "Search by meaning", common=True)
    provider: Literal["ollama", "openai", "local"] = setting("ollama", "向量服务", "Provider")
    base_url: Url = setting("http://127.0.0.1:11434", "服务地址", "Service address")
    model: str = setting("qwen3-embedding:0.6b", "向量模型", "Model")
