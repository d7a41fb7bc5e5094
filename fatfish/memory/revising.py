"""What becomes of a memory when it is repeated, corrected or taken back. All of it is pure."""

from collections.abc import Iterable
from datetime import datetime

from fatfish.memory import comparing, dating, decay
from fatfish.memory.record import Memory, joined

MOST_CUES = 12


def is_about_the_same(one: Memory, other: Memory) -> bool:
    """Whether both are one speaker's, and about one person."""
    return (
        one.speaker == other.speaker
        and comparing.relatives(f"{one.subject} {one.text}")
        == comparing.relatives(f"{other.subject} {other.text}")
        and all(
            not a.subject or comparing.relatives(a.subject) or a.subject in f"{b.subject} {b.text}"
            for a, b in ((one, other), (other, one))
        )
    )


def is_from_the_same_message(new: Memory, old: Memory) -> bool:
    return not set(new.line_ids).isdisjoint(old.line_ids)


def may_repeat(new: Memory, old: Memory) -> bool:
    """Whether `new` names nothing more than `old`. If it does, both are kept."""
    return (
        is_about_the_same(new, old)
        and comparing.may_be_the_same(new.text, old.text)
        and comparing.coverage(new.text, old.text, things=True) == 1
    )


def may_reword(new: Memory, old: Memory) -> bool:
    """Whether `new` is a fuller reading of the same message: 周五面试, now with its date."""
    return (
        is_from_the_same_message(new, old)
        and new.confirmed
        and len(new.days) >= len(old.days)
        and not may_repeat(new, old)
        and comparing.coverage(dating.timeless(old.text), new.text, things=True) == 1
        and comparing.is_negative(old.text) == comparing.is_negative(new.text)
    )


def repeated_among(new: Memory, known: Iterable[Memory]) -> str:
    """The token of one that `new` plainly says again, though no model has said so."""
    from fatfish.search.likeness import gist, repeats

    its = gist(new.text)
    for old in known:
        is_alike = is_from_the_same_message(new, old) or repeats(its, gist(old.text))
        if is_alike and (may_repeat(new, old) or may_reword(new, old)):
            return old.token
    return ""


def may_replace(new: Memory, old: Memory) -> bool:
    """Whether a model that calls `new` a correction of `old` is followed. If not, both are kept.

    A slip of one number must not cost an allergy, so what never fades needs a word in common.
    """
    if (old.verified and not new.verified) or (old.confirmed and not new.confirmed):
        return False
    ours, theirs = (f"{one.text} {one.stored_cues}" for one in (new, old))
    return not decay.never_fades(old) or comparing.coverage(ours, theirs) > 0


def all_cues(*memories: Memory) -> str:
    return " ".join(joined(*(one.stored_cues for one in memories)).split()[:MOST_CUES])


def repeated(old: Memory, new: Memory) -> Memory:
    """Said again. The same message heard twice, by rule and by model, counts once."""
    memory = old.but(stored_cues=all_cues(old, new))
    if new.line_ids and set(new.line_ids) <= set(old.line_ids):
        return memory
    return memory.but(
        state="active",
        charge=1.0,
        charged_at=new.charged_at,
        hits=old.hits + 1,
        last_seen=max(old.last_seen, new.last_seen),
        importance=max(old.importance, new.importance),
        confidence=max(old.confidence, new.confidence),
        confirmed=old.confirmed or new.confirmed,
        verified=old.verified or new.verified,
        pinned=old.pinned or new.pinned,
        stored_lines=joined(old.stored_lines, new.stored_lines),
    )


def corrected(old: Memory, new: Memory) -> Memory:
    """The same memory with new words. The old ones go to its history."""
    return old.with_history([*old.history, old.as_version(new.valid_from)]).but(
        **new.as_version(until=0).wording,
        state="active",
        replaced_by="",
        merged=False,
        charge=1.0,
        charged_at=new.charged_at,
        last_seen=max(old.last_seen, new.last_seen),
        importance=max(old.importance, new.importance),
        emotion=new.emotion,
        shared=False,
    )


def with_wording(memory: Memory, text: str, now: float) -> Memory:
    """Other words for the same thing. Its lines stay with them: what they say is still true."""
    if text == memory.text:
        return memory
    earlier = memory.but(stored_lines="").as_version(now).but(reworded=True)
    return memory.with_history([*memory.history, earlier]).but(text=text, shared=False)


def reworded(old: Memory, new: Memory) -> Memory:
    """A model's reading of a message, in place of an earlier one."""
    memory = with_wording(repeated(old, new), new.text, new.charged_at)
    # What she was asked to keep starts to fade only if it is about a day that will pass.
    would_fade = decay.never_fades(memory) and not decay.never_fades(memory.but(kind=new.kind))
    kind = old.kind if would_fade and not new.days else new.kind
    return memory.but(kind=kind, subject=new.subject, emotion=new.emotion)


def superseded(memory: Memory, by: Memory, *, merged: bool = False) -> Memory:
    return memory.but(state="superseded", replaced_by=by.id, merged=merged)


def undone(memory: Memory, now: datetime) -> Memory | None:
    """One version back, if there is one."""
    history = memory.history
    last = next((version for version in reversed(history) if not version.undone), None)
    if last is None:
        return None
    history.remove(last)
    if last.reworded:
        last.stored_lines = memory.stored_lines
    taken_back = memory.as_version(now.timestamp())
    if not last.reworded:
        memory = memory.but(**last.model_dump(include={"kind", "importance"}, exclude_none=True))
    if last.was_pinned is not None:
        memory = memory.but(pinned=last.was_pinned)
    taken_back.undone = True
    kept = set(last.stored_lines.split())
    taken_back.stored_lines = " ".join(id for id in memory.line_ids if id not in kept)
    return memory.with_history([*history, taken_back]).but(**last.wording, shared=False)


def restored(memory: Memory, now: datetime) -> Memory:
    """What had faded comes back dimly. What was wrongly replaced had not faded."""
    is_clear = memory.state == "superseded" or decay.never_fades(memory)
    charge = 1.0 if is_clear else decay.RESTORED_ENERGY
    return memory.but(
        state="active", replaced_by="", merged=False, charge=charge, charged_at=now.timestamp()
    )


def without_lines(memory: Memory, gone: frozenset[str], now: datetime) -> Memory | None:
    """As if these messages had never been sent. None if nothing else supports it."""
    while memory.line_ids and gone.issuperset(memory.line_ids):
        earlier = undone(memory, now)
        if earlier is None:
            return None
        memory = earlier
    past = memory.history
    return memory.with_history(
        one for one in past if not (one.stored_lines and gone.issuperset(one.stored_lines.split()))
    )
