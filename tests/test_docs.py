"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from hmmgui.gui.pages import PAGES
from hmmgui.scenario.file.reading import from_json

ROOT = Path(__file__).parents[1]
PAGES_OF_MANUAL = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def blocks(kind):
    return [
        pytest.param(block, id=page.name)
        for page in PAGES_OF_MANUAL
        for block in re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    ]


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_the_manual_shows(block, run, qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in block.split("$ hmmgui ")[1:]:
        command, *shown = example.splitlines()
        result = run(*(ROOT / word if word.startswith("scenarios/") else word for word in shlex.split(command)))
        assert result.exit_code == 0, result.stderr
        assert "\n".join(shown) in result.stdout


@pytest.mark.parametrize("block", blocks("pycon"))
def test_python_prints_what_the_manual_shows(block, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(block, {}, "manual", None, 0)).failed == 0


@pytest.mark.parametrize("block", blocks("json"))
def test_a_scenario_in_the_manual_opens(block):
    assert from_json(block).sequences


@pytest.mark.parametrize("page", PAGES_OF_MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_format_lists_every_page_that_a_stop_can_name():
    text = (ROOT / "docs" / "file-format.md").read_text(encoding="utf-8")
    assert [key for key in PAGES if f"`{key}`" not in text] == []
