import json
import stat

import pytest
import yaml
from click.testing import CliRunner

from cli.commands.dsh import dsh

MANIFEST = {"dependencies": {"other": "1"}, "dsh": {"profile": {"bundles": ["base", "other"]}}}


@pytest.fixture
def profile(tmp_path):
    folder = tmp_path / "dsh" / "profiles" / "web"
    folder.mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps(MANIFEST), "utf-8-sig")
    return folder


@pytest.fixture
def run(tmp_path):
    environ = {
        "DSH_HOME": str(tmp_path / "dsh"),
        "FATFISH_HOME": str(tmp_path / "fish"),
        "PATH": "",
    }
    return lambda *words, typed="": CliRunner().invoke(dsh, words, input=typed, env=environ)


def manifest(profile):
    return json.loads((profile / "package.json").read_bytes())


def test_installing_again_updates_and_uninstalling_leaves_the_profile_as_it_was(profile, run):
    assert run("install").exit_code == 0
    assert run("install", "--url", "https://fish.example/", typed=" abc \n").exit_code == 0

    assert manifest(profile)["dsh"]["profile"]["bundles"] == ["base", "other", "dsh-fat-fish"]
    patch = profile / "node_modules" / "dsh-fat-fish" / "cordis.patch.yml"
    config = yaml.safe_load(patch.read_text())[0]["insert"][0]["config"]
    assert config == {"url": "https://fish.example", "token": "abc"}
    assert stat.S_IMODE(patch.stat().st_mode) == 0o600

    assert run("uninstall").exit_code == 0
    assert manifest(profile) == MANIFEST
    assert not list(profile.rglob("*fat-fish*"))


def test_an_older_plugin_of_the_same_name_is_not_overwritten(profile, run):
    older = MANIFEST | {"dependencies": {"dsh-fat-fish": "^0.3"}}
    (profile / "package.json").write_text(json.dumps(older))

    assert "Remove it first" in str(run("install").exception)
    assert manifest(profile) == older


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no DSH profile"), ("{", "not valid JSON"), ("[]", "not a DSH")]
)
def test_a_missing_or_broken_profile_is_named(profile, run, content, cause):
    path = profile / "package.json"
    path.write_text(content) if content else path.unlink()

    assert cause in str(run("install").exception)
