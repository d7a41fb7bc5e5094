"""Sending to DSH, which cannot be called: a message is left for the plugin's next poll.

Never taken means not sent. Taken and unanswered means unknown.
"""

from fatfish.channels.dsh import presence
from fatfish.core.app import App
from fatfish.core.channel import Part, Refused, Unknown
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.scope import OWNER, Chat, Scope

WAIT_SECONDS = 8
SHOWN = "shown"


class Offer(Data):
    id: str
    text: str


def send(app: App, scope: Scope, chat: Chat, part: Part) -> str:
    # Not `Unreachable`: a closed DSH is no outage, and nobody is to be alerted to it.
    if presence.chat(app) != chat:
        raise Refused("DSH 没有开着这个会话", "DSH does not have this session open")
    offer = Offer(id=new_id(), text=part.text)
    app.db.set(_offer_key(chat), offer.dump(), ex=WAIT_SECONDS * 2)
    answer = app.db.blpop([_answer_key(offer.id)], WAIT_SECONDS)
    if answer and answer[1] == SHOWN:
        return offer.id
    if answer or app.db.delete(_offer_key(chat)):
        raise Refused("DSH 没有来取，或者打不开这个会话", "DSH did not fetch it, or cannot show it")
    raise Unknown("DSH 取走了消息，但没有回音", "DSH took it and did not answer")


def take(app: App, session: str) -> Offer | None:
    return Offer.parse(app.db.getdel(_offer_key(presence.chat_of(session))))


def answer(app: App, offer_id: str, is_shown: bool) -> None:
    with app.change() as change:
        change.rpush(_answer_key(offer_id), SHOWN if is_shown else "failed")
        change.expire(_answer_key(offer_id), WAIT_SECONDS)


def _offer_key(chat: Chat) -> str:
    return f"ff:dsh:offer:{OWNER}:{chat}"


def _answer_key(offer_id: str) -> str:
    return f"ff:dsh:answer:{offer_id}"
