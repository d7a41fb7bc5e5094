"""Telling the owner, once, that a service she depends on is away."""

from datetime import datetime, timedelta

from fatfish.conversation import inbox
from fatfish.core import clock, outage
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.outage import Outage
from fatfish.core.scope import OWNER
from fatfish.models.chat import MODEL
from fatfish.outbox import post

PATIENCE = timedelta(minutes=2)
MODEL_CAUSES = {
    "no_key": "还没有填模型密钥。请到控制台的「设置」里填上，或者设好 DEEPSEEK_API_KEY 再启动",
    "bad_key": "模型服务不认这个密钥。请到控制台的「设置」里换一个",
    "no_balance": "模型账户的余额用完了，需要充值",
    "no_model": "模型服务说找不到这个模型。请检查「设置」里的服务地址和模型名",
    "busy": "模型服务一直说太忙",
    "down": "连不上模型服务",
}
QQ_CAUSES = {
    "not_connected": "连不上 QQ，请看看 NapCat 是不是还开着",
    "bad_token": "NapCat 不认这个 HTTP 令牌，请到「设置」里核对",
    "logged_out": "QQ 掉线了，需要重新登录",
}


def describe(away: Outage) -> str:
    causes = QQ_CAUSES if away.service == "qq" else MODEL_CAUSES
    return causes.get(away.cause, away.cause)


def tell(fish: Fish, job: Job) -> datetime | None:
    """The job `delivery.alert`. Its key is the service."""
    away = outage.current(fish, job.key)
    if away is None or away.service != MODEL:
        return None
    # Waiting will not bring a key.
    if away.cause != "no_key" and (due := away.since + PATIENCE) > clock.now():
        return due
    waiting = [letter.line.chat for letter in inbox.waiting(fish, OWNER) if not letter.is_thought]
    notice = f"我暂时回不了消息：{describe(away)}。消息都留着，恢复后我会接着回。"
    told = f"ff:outages:told:{away.service}"
    if fish.db.get(told) != away.since.isoformat():
        with job.change() as change:
            change.set(told, away.since.isoformat())
            post.tell_owner(fish, change, notice, waiting[-1] if waiting else None)
    return None
