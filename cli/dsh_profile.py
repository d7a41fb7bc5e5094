"""Putting the plugin into a DSH profile and taking it out, with no need of pnpm."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from fatfish.core.errors import CannotStart

PLUGIN = Path(__file__).parent.parent / "plugins" / "dsh"
PACKAGE = "dsh-fat-fish"
# Listed as a dependency too, or DSH's next `plugin add` would prune it from node_modules.
COPY = "fat-fish-plugin"
DEPENDENCY = f"file:{COPY}"


def locate(home: Path, name: str) -> Path:
    """The profile's folder. DSH makes one the first time that it is asked about it."""
    profile, dsh = home / "profiles" / name, shutil.which("dsh")
    if dsh and not (profile / "package.json").exists():
        subprocess.run(
            [dsh, "--profile", name, "--dump-default-config"],
            env=os.environ | {"DSH_HOME": str(home)},
            capture_output=True,
        )
    if not (profile / "package.json").exists():
        raise CannotStart(
            f"There is no DSH profile at {profile}. Start DSH once with that profile, "
            "or name the right place with --home and --profile."
        )
    return profile


def install(profile: Path, url: str, token: str) -> None:
    manifest = _manifest(profile)
    dependencies, bundles = manifest["dependencies"], manifest["dsh"]["profile"]["bundles"]
    is_taken = PACKAGE in dependencies or PACKAGE in bundles
    if is_taken and dependencies.get(PACKAGE) != DEPENDENCY:
        raise CannotStart(
            f"Another plugin named {PACKAGE} is in this profile, and the two would clash. "
            f"Remove it first: dsh plugin --profile {profile.name} remove {PACKAGE}"
        )
    # JSON is YAML, and needs no quoting rules of ours.
    patch = [{"insert": [{"id": PACKAGE, "name": PACKAGE, "config": {"url": url, "token": token}}]}]
    for folder in _folders(profile):
        _remove(folder)
        shutil.copytree(PLUGIN, folder)
        (folder / "cordis.patch.yml").chmod(0o600)
        (folder / "cordis.patch.yml").write_text(json.dumps(patch, indent=2) + "\n", "utf-8")
    dependencies[PACKAGE] = DEPENDENCY
    if PACKAGE not in bundles:
        bundles.append(PACKAGE)
    _save(profile, manifest)


def uninstall(profile: Path) -> None:
    manifest = _manifest(profile)
    if manifest["dependencies"].get(PACKAGE) != DEPENDENCY:
        raise CannotStart(f"`fatfish dsh install` has put no plugin into {profile}.")
    del manifest["dependencies"][PACKAGE]
    bundles = manifest["dsh"]["profile"]["bundles"]
    bundles[:] = [name for name in bundles if name != PACKAGE]
    _save(profile, manifest)
    for folder in _folders(profile):
        _remove(folder)


def _folders(profile: Path) -> list[Path]:
    return [profile / COPY, profile / "node_modules" / PACKAGE]


def _remove(folder: Path) -> None:
    if folder.is_symlink():  # pnpm's doing
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def _manifest(profile: Path) -> dict[str, Any]:
    path = profile / "package.json"
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError as error:
        raise CannotStart(f"{path} is not valid JSON: {error}") from None
    match manifest:
        case {"dsh": {"profile": {"bundles": list()}}}:
            manifest.setdefault("dependencies", {})
            return manifest
    raise CannotStart(f"{path} has no list dsh.profile.bundles, so it is not a DSH profile.")


def _save(profile: Path, manifest: dict[str, Any]) -> None:
    draft = profile / "package.json.new"
    draft.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")
    draft.replace(profile / "package.json")
