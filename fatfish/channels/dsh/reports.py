"""Taking in a finished DSH turn, once, however late or often it is reported."""

from contextlib import suppress
from datetime import timedelta

from fatfish.channels.dsh import forgetting, outbound, outward_tools, presence, receiving
from fatfish.channels.dsh.turns import Image, Report, moment
from fatfish.conversation import receive
from fatfish.core import journal, media
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.line import LONGEST_MESSAGE, Extra, Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.core.text import clipped
from fatfish.core.turn import Turn
from fatfish.language import replies
from fatfish.memory import sources
from fatfish.pictures import captions

MOST_IMAGES = 16
KEEPING_TOOLS = ("fish_remember", "fish_remind", "fish_followup", "fish_note")


def take(app: App, report: Report) -> None:
    lines, reply_id = (
        receiving.lines_of(app, report),
        report.id_for(f"reply {report.messages[0].id}"),
    )
    owners_turn = "" if report.subagent else receiving.owners_turn(report, lines)
    turn = lines[0].turn if lines else owners_turn
    # `receive.once` forgets after two days, and a laptop may be shut for longer.
    is_in = journal.get(app, OWNER, [reply_id, *(line.id for line in lines)])
    if is_in or not app.settings.enabled:
        return
    if forgetting.is_off_record(app, turn):
        report, lines = _without_her_words(report), []
    elif forgetting.has_erased_since(app, report.memo.began):
        # She may have repeated what went, and it may be what a tool of hers kept from this turn.
        is_source = any(one.name in KEEPING_TOOLS for one in report.results)
        report, lines = _without_her_words(report), [] if is_source else lines
    receiving.hear(app, lines)
    images = {report.id_for(message.id): message.images for message in report.messages}
    lines = [_with_images(app, line, images[line.id]) for line in lines if line.content]
    reply = _reply(app, report, lines, id=reply_id, turn=turn) if turn else None

    def store(change: Change) -> None:
        for message in report.spoken:
            sources.note(change, message.source)
        if owners_turn:
            presence.owner_spoke(change, report.session, moment(report.at))
        else:
            presence.other_spoke(change, report.session)
        _log_outward(app, change, report, turn)
        _append(app, change, report, lines, reply)

    is_new = False
    try:
        is_new = receive.once(app, f"dsh:{reply_id}", store)
    finally:
        if not is_new:
            captions.remove(app, OWNER, lines)


def _without_her_words(report: Report) -> Report:
    results = [one.but(arguments=None) for one in report.results]
    return report.but(reply="", results=results)


def _append(
    app: App, change: Change, report: Report, lines: list[Line], reply: Line | None
) -> None:
    for line in filter(None, [*lines, reply]):
        journal.append(change, OWNER, line)
    if lines:
        taken = Turn(OWNER, report.chat, moment(report.at), lines, notes=report.memo.notes)
        for capability in app.capabilities:
            capability.answered(app, change, taken, reply)


def _reply(app: App, report: Report, lines: list[Line], **fields: str) -> Line | None:
    if not (text := replies.clean(clipped(report.reply, LONGEST_MESSAGE))):
        return None
    after = (line.at + timedelta(milliseconds=1) for line in lines)
    return Line.new(
        report.chat,
        role="assistant",
        at=max([moment(report.at), *after]),
        text=text,
        verified=all(line.verified for line in lines),
        session=report.session,
        preset=app.settings.persona.preset,
        **fields,
    )


def _with_images(app: App, line: Line, sent: list[Image]) -> Line:
    others = (extra for extra in line.extras if extra.kind != "image")
    return line.but(extras=(*(_stored(app, image) for image in sent[:MOST_IMAGES]), *others))


def _stored(app: App, image: Image) -> Extra:
    with suppress(BadInput):
        return Extra(kind="image", media=media.store(app, OWNER, image.data))
    return Extra(kind="unreadable", text="一张太大或打不开的图片")


def _log_outward(app: App, change: Change, report: Report, turn: str) -> None:
    settings = app.settings.outbound
    for number, result in enumerate(report.results if settings.enabled else ()):
        if sent := outward_tools.describe(result.name, result.arguments, settings):
            entry = outbound.Entry(
                id=report.id_for(f"{number} {report.messages[0].id}"),
                at=moment(result.at),
                session=report.session,
                turn=turn,
                tool=result.name,
                failed=result.failed,
                **vars(sent),
            )
            outbound.add(change, entry)
