"""Settings for the chat models."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, JsonValue

from fatfish.core.settings.fields import Section, Token, Url, setting, split_words

DEEPSEEK = "https://api.deepseek.com"
ServiceUrl = Annotated[Url, AfterValidator(lambda url: url.removesuffix("/chat/completions"))]


def _fallbacks(value: Any) -> Any:
    items = split_words(value) if isinstance(value, str) else value
    if not isinstance(items, list):
        return items
    return [{"model": item} if isinstance(item, str) else item for item in items]


class Fallback(Section):
    model: str = setting(..., "模型", "Model", min_length=1, max_length=200)
    base_url: ServiceUrl = setting(
        "", "服务地址：留空就用主模型的地址和密钥", "Address: empty uses the main service and key"
    )
    api_key: Token = setting("", "密钥", "Key", secret=True)
    extra_body: dict[str, JsonValue] = setting(dict, "附加字段", "Extra request fields")


class Llm(Section):
    api_key: Token = setting("", "模型密钥", "Model key", common=True, secret=True)
    base_url: Annotated[ServiceUrl, AfterValidator(lambda url: url or DEEPSEEK)] = setting(
        DEEPSEEK,
        "服务地址：任何兼容 OpenAI 接口的服务都可以",
        "Service address: any OpenAI-compatible service",
        common=True,
    )
    model: str = setting(
        "deepseek-flash", "聊天模型", "Chat model", common=True, min_length=1, max_length=200
    )
    background_model: str = setting(
        "",
        "后台模型：整理记忆、写日记用，留空就用聊天模型",
        "Background model: for memory, mood and the diary; empty uses the chat model",
        max_length=200,
    )
    vision_model: str = setting(
        "", "看图模型：留空就用聊天模型", "Vision model: empty uses the chat model", max_length=200
    )
    fallbacks: Annotated[list[Fallback], BeforeValidator(_fallbacks)] = setting(
        list,
        "备用模型：主模型不回答时依次尝试",
        "Fallback models: tried in order when the main one does not answer",
        max_length=8,
    )
    thinking: bool = setting(
        False, "先思考再回答：更慢，也更贵", "Think before answering: slower and dearer"
    )
    extra_body: dict[str, JsonValue] = setting(
        dict,
        "附加字段：原样放进每个请求，写 null 可以去掉一个字段",
        "Extra request fields: a vendor's own, added to every request; null removes one",
    )
    context_chars: int = setting(
        24000,
        "上下文字数：记忆、日记和聊天记录合计的上限",
        "Context budget: characters of memory, diary and history in one prompt",
        ge=1000,
        le=1_000_000,
    )
    timeout_seconds: int = setting(
        120,
        "最长等待（秒）：回答还在一点点传来就不算",
        "Deadline for one request (seconds): it starts again while a stream makes progress",
        ge=1,
        le=600,
    )
