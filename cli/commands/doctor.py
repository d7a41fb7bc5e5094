"""Checking an installation."""

import json
import sys
from dataclasses import asdict

import click

COLOURS = {"ok": "green", "off": "white", "warn": "yellow", "fail": "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print what GET /doctor answers.")
def doctor(as_json: bool) -> None:
    """Check Redis, her parts, the model, QQ, the clock and the disk, and say how to fix each.

    Exits with 1 if a check fails. Asks the model for one token.
    """
    from pydantic.alias_generators import to_camel

    from fatfish.upkeep.doctor import examine
    from worker.app import get_app

    findings = examine(get_app())
    is_well = all(one.level != "fail" for one in findings)
    if as_json:
        items = [{to_camel(name): text for name, text in asdict(one).items()} for one in findings]
        click.echo(json.dumps({"ok": is_well, "items": items}, ensure_ascii=False, indent=2))
    else:
        for one in findings:
            level = click.style(f"{one.level:5}", fg=COLOURS[one.level])
            click.echo(f"{level} {one.check:12} {one.en}.")
            if one.fix_en:
                click.echo(f"{'':18} Fix: {one.fix_en}.")
    sys.exit(0 if is_well else 1)


COMMANDS = [doctor]
