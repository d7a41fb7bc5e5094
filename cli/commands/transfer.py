"""Data in and out, through the running instance."""

import json
import os
import shutil
import sys
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import urlencode

import click

from cli.client import Client
from fatfish.core.env import Env
from fatfish.core.errors import BadInput, CannotStart

EXPORTS = {
    "everything": "fatfish.zip",
    "memories": "memories.jsonl",
    "journal": "journal.jsonl",
    "diary": "diary.zip",
}
POLL_SECONDS = 0.1


@click.command("import")
@click.argument("path", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Do not ask after the preview.")
@click.option("--preview", "--dry-run", is_flag=True, help="Show the preview, and stop.")
@click.option("--settings/--no-settings", default=True, help="Take over settings too.")
@click.option(
    "--assign",
    multiple=True,
    metavar="SOURCE=SCOPE",
    help="Answer a question of the preview. SCOPE is me, person:qq:ID or group:ID.",
)
def import_(path: Path, yes: bool, preview: bool, settings: bool, assign: tuple[str, ...]) -> None:
    """Import a file, a folder or a zip. Its format is recognised, and it is safe to repeat.

    Reads dsh-diary, the whale notebook, memory-sea, wife-memory, dsh-fat-fish, AstrBot and its
    livingmemory plugin, her own exports and character cards.
    An export of everything goes whole into an instance with no data.

    \b
    fatfish import ~/.dsh
    fatfish import AstrBot/data --assign livingmemory:global=me
    fatfish import journal.jsonl --yes
    docker compose exec -T api fatfish import - --yes < dsh.zip
    """
    client, (name, content) = Client(Env.read()), _upload_of(path)
    started = json.load(client.open("POST", f"/imports?{urlencode({'name': name})}", content, 600))
    route = f"/imports/{started['id']}"
    try:
        if started["error"] and started["error"]["code"] == "backup":
            return _take_whole(client, path, content, preview, yes)
        found = _follow(client, route, "Reading")
        _show(found, settings)
        answers = _answers(found, assign, may_ask=not (yes or preview or str(path) == "-"))
        counts = (n["new"] for n in found["counts"] if settings or n["code"] != "settings")
        if not (answers or any(counts)):
            if not found["counts"] and found["problemCount"]:
                raise BadInput("Nothing in it could be imported.")
            click.echo("Nothing new to import.")
        elif not preview and (yes or _agrees(path)):
            client.post(f"{route}/run", {"settings": settings, "answers": answers})
            done = _follow(client, route, "Importing")
            added = [f"{count['en']}: {count['new']:,}" for count in done["counts"] if count["new"]]
            click.echo(f"Imported {'; '.join(added) or 'nothing new'}.")
            if done["problemCount"] > found["problemCount"]:
                _show_problems(done)
        else:
            click.echo("Nothing was imported.")
    finally:
        with suppress(BadInput, CannotStart):
            client.open("DELETE", route)


@click.command()
@click.argument("what", type=click.Choice(list(EXPORTS), case_sensitive=False))
@click.option(
    "--scope", default="person:owner", show_default=True, help="Or person:qq:ID, group:ID."
)
@click.option(
    "--output",
    "-o",
    type=click.Path(allow_dash=True, path_type=Path),
    default=".",
    help="A file, a folder, or - for standard output.  [default: this folder]",
)
@click.option("--force", is_flag=True, help="Replace a file that exists.")
def export(what: str, scope: str, output: Path, force: bool) -> None:
    """Export everything as one zip, or a part of one scope's: its memories or its journal as JSON
    Lines, or its diary as a zip of Markdown pages.

    \b
    fatfish export everything
    fatfish export memories
    fatfish export journal --scope group:12345 -o group.jsonl
    docker compose exec -T api fatfish export diary -o - > diary.zip
    """
    target = output / EXPORTS[what] if output.is_dir() else output
    if str(output) != "-" and target.exists() and not force:
        raise BadInput(f"{target} exists. Name another file with -o, or add --force.")
    route = f"/{what}/export?{urlencode({'scope': scope})}"
    answer = Client(Env.read()).open("GET", route, seconds=600)
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if str(output) == "-":
            return shutil.copyfileobj(answer, sys.stdout.buffer)
        draft.touch(0o600)
        with draft.open("wb") as file:
            shutil.copyfileobj(answer, file)
        draft.replace(target)
    except HTTPException:
        raise CannotStart("The export broke off. Try again.") from None
    except OSError as error:
        raise CannotStart(f"Cannot export to {target}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return click.echo(f"Wrote {target} ({target.stat().st_size:,} bytes).")


def _take_whole(client: Client, path: Path, content: IO[bytes], preview: bool, yes: bool) -> None:
    click.echo("Found a whole export or backup of hers, with her settings.")
    if preview or not (yes or _agrees(path)):
        return click.echo("Nothing was imported.")
    done = json.load(client.open("POST", "/restore", content, seconds=600))
    for text in done["missed"]:
        _echo(f"Came due meanwhile, and was not sent: {text}")
    return click.echo(f"Imported everything, as it was at {done['madeAt']}.")


def _upload_of(path: Path) -> tuple[str, IO[bytes]]:
    """Its name, and a file that stays open until the command ends."""
    from fatfish.upkeep.importing.files import DAMAGE, largest_upload
    from fatfish.upkeep.importing.labels import Failure, Refused
    from fatfish.upkeep.importing.packing import is_astrbot_zip, pack

    name, keep = click.format_filename(path.name), click.get_current_context().with_resource
    try:
        content: IO[bytes] = keep(TemporaryFile())  # noqa: SIM115
        if path.is_dir() or is_astrbot_zip(path):
            name = "folder.zip"
            if passed_over := pack(path, content):
                some = ", ".join(passed_over[:5]) + (", …" if passed_over[5:] else "")
                _echo(f"Passed over {len(passed_over):,} in no known format: {some}")
        elif path.is_file():
            content = keep(path.open("rb"))
        else:
            shutil.copyfileobj(keep(click.open_file(str(path), "rb")), content)
        if content.seek(0, os.SEEK_END) > largest_upload(name):
            raise Refused(Failure.TOO_LARGE)
    except Refused as refusal:
        raise BadInput(f"{refusal}.") from None
    except DAMAGE:
        raise BadInput(f"{Failure.BAD_ZIP.en}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return name, content


def _follow(client: Client, route: str, label: str) -> Any:
    tenths = 0
    while (found := client.get(route))["state"] in ("reading", "running"):
        if int(found["progress"] * 10) > tenths:
            tenths = int(found["progress"] * 10)
            click.echo(f"{label} {found['progress']:.0%}", err=True)
        time.sleep(POLL_SECONDS)
    if found["error"]:
        raise BadInput(f"{found['error']['en']}.")
    return found


def _answers(found: Any, assigned: tuple[str, ...], may_ask: bool) -> dict[str, str]:
    answers = {}
    for pair in assigned:
        source, _, scope = pair.rpartition("=")
        if source not in (one["source"] for one in found["questions"]):
            raise BadInput(
                f"--assign {pair}: write SOURCE=SCOPE, with a source that it asks about."
            )
        answers[source] = _scope(scope)
    for one in found["questions"]:
        source, otherwise = one["source"], one["otherwise"] or "nowhere: it is left out"
        _echo(f"Whose is {source}? It has {one['found']:,} to import, and {one['en']}.")
        for sample in one["samples"]:
            _echo(f"    {sample}")
        if may_ask and source not in answers:
            asked = f"  Type me, person:qq:ID or group:ID, or only Enter for {otherwise}"
            answers[source] = click.prompt(asked, "", show_default=False, value_proc=_scope)
        click.echo(f"  It goes to {answers.get(source) or otherwise}.")
    return {source: scope for source, scope in answers.items() if scope}


def _scope(typed: str) -> str:
    from fatfish.core.scope import OWNER, Scope
    from fatfish.core.text import plain

    if (name := plain(typed)).lower() in ("me", "owner", "我"):
        return OWNER
    if name and not Scope.pattern.fullmatch(name):
        raise click.BadParameter(f"{name} is not me, person:qq:ID or group:ID.")
    return name


def _agrees(path: Path) -> bool:
    if str(path) == "-":
        raise BadInput("The file came on standard input, so nobody can be asked. Add --yes.")
    return click.confirm("Import?")


def _show(found: Any, with_settings: bool) -> None:
    for one in found["formats"]:
        caution = "" if one["verified"] else " (known only by its field names: check the samples)"
        click.echo(f"Found {one['en']}{caution}")
    for count in found["counts"]:
        if count["code"] == "settings" and not with_settings:
            continue
        known = count["found"] - count["new"]
        click.echo(f"  {count['en']}: {count['new']:,} new, {known:,} known or repeated")
        for sample in found["samples"]:
            if sample["code"] == count["code"]:
                _echo(f"    {sample['text']}")
        if count["code"] == "settings":
            for one in found["settings"]:
                _echo(f"    {one['key']} = {one['value']}")
    if found["scopes"]:
        click.echo(f"Into {', '.join(found['scopes'])}")
    _show_problems(found)


def _show_problems(found: Any) -> None:
    if found["problemCount"]:
        click.echo(f"Left out ({found['problemCount']:,}):")
    for one in found["problems"]:
        place = ":".join(str(part) for part in (one["file"], one["line"]) if part)
        _echo(f"  {place}: {one['en']}" + (f" ({one['detail']})" if one["detail"] else ""))
    if more := found["problemCount"] - len(found["problems"]):
        click.echo(f"  and {more:,} more")


def _echo(text: str) -> None:
    """A file's words must not be able to steer the terminal."""
    click.echo("".join(char if char.isprintable() else " " for char in text))


COMMANDS = [import_, export]
