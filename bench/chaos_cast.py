"""The people, the model and the bridge of a chaos run, and the checker of what they saw.

Message 7 of chat 3 carries the ticket `问3之7号`. The model answers it with `答3之7号`, and if it
asks for a reminder, that says `约3之7号`.
"""

import random
import re
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

import websocket

from tests.support.bridge import OWNER_QQ, FakeBridge
from tests.support.model import FakeModel, calls, new_words

TICKET = re.compile(r"([问答约])(\d+)之(\d+)号")
ERRAND = re.compile(r"(?:消息(\d+) .*)?问(\d+之\d+号)，那件事交给你了（(\d+)）")
MEMBERS = 20


@dataclass(frozen=True)
class Message:
    at: float
    chat: int
    number: int
    remind_after: int = 0

    @property
    def text(self):
        """Rules hear the reminders of even chats; those of odd chats need the model's tool."""
        ticket = f"{self.chat}之{self.number}号"
        if not self.remind_after:
            return f"问{ticket}"
        if self.chat % 2:
            return f"问{ticket}，那件事交给你了（{self.remind_after}）"
        return f"{self.remind_after}秒后提醒我约{ticket}问{ticket}"


def script(rng, messages, chats, reminders, seconds):
    asking = set(rng.sample(range(messages), reminders))
    longest = max(3, int(seconds / 10))
    return [
        Message(seconds * n / messages, rng.randrange(chats), n, rng.randint(2, longest))
        if n in asking
        else Message(seconds * n / messages, rng.randrange(chats), n)
        for n in range(messages)
    ]


def is_group(chat):
    return chat % 5 == 3


def peer_of(chat):
    return 30000 + chat if chat else OWNER_QQ


def tickets(text, mark):
    return [(int(chat), int(n)) for found, chat, n in TICKET.findall(text) if found in mark]


class Model(FakeModel):
    def __init__(self):
        super().__init__()
        self.crossed = []
        self.before_tool = lambda client_port, reminder: None

    def serve(self, exchange):
        if not (request := exchange.json()):  # its sender was killed after the headers
            return exchange.hang_up()
        if len(chats := {chat for chat, _ in tickets(str(request), "问答约")}) > 1:
            self.crossed.append(sorted(chats))
        if request["model"] == "chat" and (errands := _errands(request)):
            self.before_tool(exchange.client_address[1], f"约{errands[0][1]}")
        time.sleep(random.uniform(0.05, 0.6))
        super().serve(exchange)
        return self.requests.clear()

    def _answer(self, request):
        if request["model"] != "chat":
            return "{}"
        if errands := _errands(request):
            in_group, ticket, seconds = errands[0]
            whose = {"message": int(in_group)} if in_group else {}
            return calls("fish_remind", text=f"约{ticket}", when=f"{seconds}秒后", **whose)
        return " ".join(f"答{chat}之{n}号" for chat, n in tickets(new_words(request), "问"))


def _errands(request):
    done = sum(message["role"] == "tool" for message in request["messages"])
    return ERRAND.findall(new_words(request))[done:]


class Bridge(FakeBridge):
    """Sends no echo, so that a send in doubt has to be settled from the history."""

    def __init__(self):
        super().__init__()
        self._lock = threading.Lock()
        self.socket = None

    def stay_dialled(self, url):
        def redial():
            while True:
                if self._server and not (self.socket and self.socket.connected):
                    with suppress(websocket.WebSocketException, OSError):
                        self.dial(url)
                time.sleep(1)

        threading.Thread(target=redial, daemon=True).start()

    def down(self, *_):
        super().down()
        if self.socket:
            with suppress(OSError):
                self.socket.abort()

    def file(self, message):
        peer, member = peer_of(message.chat), 50000 + message.number % MEMBERS
        with self._lock:
            if is_group(message.chat):
                return self.mention(message.text, member, peer)
            return self.event(message.text, peer)

    def serve(self, exchange):
        return super().serve(exchange) if exchange.body else exchange.hang_up()

    def act(self, action, params, unknown):
        time.sleep(random.uniform(0, 0.03))
        with self._lock:
            result = super().act(action, params, unknown)
        time.sleep(random.uniform(0, 0.03))
        return result

    def transcript(self):
        """What she has sent, as (peer, text)."""
        with self._lock:
            sent = self.sent
        return [(one.get("group_id") or one["target_id"], str(one["message"])) for one in sent]


def check(messages, transcript, unknown=(), crossed=()):
    """Faults by kind. `unknown` holds the texts of the sends whose fate she could not learn."""
    faults, answers, reminders = defaultdict(list), Counter(), Counter()
    latest, in_doubt = {}, " ".join(unknown)
    for peer, text in transcript:
        faults["sent to another chat"] += [
            ticket for ticket in tickets(text, "问答约") if peer_of(ticket[0]) != peer
        ]
        for chat, number in tickets(text, "答"):
            if number < latest.get(chat, 0) and not answers[chat, number]:
                faults["answered out of order"].append((chat, number))
            latest[chat] = max(number, latest.get(chat, 0))
            answers[chat, number] += 1
        if "⏰" in text:
            reminders.update(tickets(text, "约"))
    for message in messages:
        ticket = message.chat, message.number
        if not answers[ticket] and ticket not in tickets(in_doubt, "答"):
            faults["never answered"].append(ticket)
        if message.remind_after and not reminders[ticket]:
            faults["reminder missed"].append(ticket)
    faults["answered twice"] = [ticket for ticket, times in answers.items() if times > 1]
    faults["reminded twice"] = [ticket for ticket, times in reminders.items() if times > 1]
    faults["two chats in one prompt"] = list(crossed)
    return {kind: found for kind, found in faults.items() if found}
