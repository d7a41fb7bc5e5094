from pathlib import Path

from click.testing import CliRunner

from cli.main import fatfish


def test_the_settings_page_is_what_the_settings_model_gives():
    page = Path(__file__).parents[2] / "docs" / "settings.md"

    assert page.read_text() == CliRunner().invoke(fatfish, ["settings"]).output
