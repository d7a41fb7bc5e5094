import json
import zipfile
from io import BytesIO

from fatfish.upkeep.importing.packing import pack
from tests.importing.samples import DIARY, EVERYTHING


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def test_of_a_folder_only_the_known_files_are_uploaded(tmp_path):
    others = {
        "credentials.json": '{"apiKey": "sk-other"}',
        "other-plugin/config.json": '{"port": 1}',
        "profiles/web/node_modules/x/whale-loli.md": "x",
    }

    passed_over = pack(written(tmp_path / ".dsh", EVERYTHING | others), content := BytesIO())

    assert set(zipfile.ZipFile(content).namelist()) == {f".dsh/{n}" for n in EVERYTHING}
    assert passed_over == [".dsh/credentials.json", ".dsh/other-plugin/config.json"]


def test_the_commands_preview_ask_import_and_export(running, tmp_path):
    broken = {"diary/tmp/20260302.jsonl": '\n{"ts": \n'}
    folder = str(written(tmp_path / "dsh", DIARY | broken))

    declined = running.run("import", folder, input="n\n").stdout
    assert "messages: 7 new" in declined and "20260302.jsonl:2: not valid JSON" in declined
    assert running.get("/diary")["items"] == []

    assert "Imported messages: 7" in running.run("import", folder, input="y\n").stdout
    assert not [path for path in (running.home / "media").rglob("*") if path.is_file()]

    assert running.run("export", "journal", cwd=tmp_path).returncode == 0
    lines = (tmp_path / "journal.jsonl").read_text("utf-8")
    assert json.loads(lines.splitlines()[0])["text"] == "明天去爬香山"
    assert "--force" in running.run("export", "journal", cwd=tmp_path).stderr
    assert "Nothing new" in running.run("import", "-", "--yes", input=lines).stdout

    assert running.run("export", "everything", cwd=tmp_path).returncode == 0
    whole = str(tmp_path / "fatfish.zip")
    assert "has data already" in running.run("import", whole, "--yes").stderr
    running.post("/clear", confirm="clear", backup=False)
    assert "Imported everything" in running.run("import", whole, "--yes").stdout
    assert running.get("/diary")["items"]
