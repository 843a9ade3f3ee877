"""The Chinese catalogue is complete, faithful to its placeholders, compiled, and leaves the examples' numbers alone."""

import json
import re
from string import Formatter

import pytest

from hmmgui.i18n import _, example_text, language, ngettext, set_language
from hmmgui.scenario.examples import course, example, examples, map_words
from hmmgui.scenario.file.writing import to_json
from tools import translate


@pytest.fixture(scope="module")
def pairs():
    """Each English message, in the plural where it has one, with its Chinese."""
    return [(translate.forms(m.id)[-1], translate.forms(m.string)[0]) for m in translate.stored() if m.id]


def placeholders(text):
    return {field[1:] for field in Formatter().parse(text) if field[1] is not None}


def test_every_message_is_translated():
    missing = translate.untranslated(translate.updated(translate.stored()))
    assert [message.id for message in missing] == [], "run python -m tools.translate, and fill these in"


def test_an_absent_empty_or_fuzzy_translation_counts_as_missing():
    catalogue = translate.stored()
    catalogue.delete("Cancel")
    catalogue.get("Undo").string = ""
    catalogue.get("Disneyland", "example").flags.add("fuzzy")
    missing = translate.untranslated(translate.updated(catalogue))
    assert {"Cancel", "Undo", "Disneyland"} <= {message.id for message in missing}


def test_placeholders_are_the_sources(pairs):
    assert [pair for pair in pairs if pair[1] and placeholders(pair[0]) != placeholders(pair[1])] == []


@pytest.mark.parametrize("pattern", [r"--[a-z][a-z-]+", r"&[A-Z]", r"\d\.\d+|\d/\d+", r"\(\*[^)]*\)"])
def test_options_mnemonics_figures_and_file_patterns_are_kept(pairs, pattern):
    def found(text):
        return sorted(re.findall(pattern, text.casefold(), re.IGNORECASE))

    assert [pair for pair in pairs if pair[1] and found(pair[0]) != found(pair[1])] == []


def test_the_compiled_catalogue_is_current():
    is_current = translate.MO.read_bytes() == translate.compiled(translate.stored())
    assert is_current, "run python -m tools.translate"


def test_the_program_reads_the_catalogue():
    set_language("zh")
    assert language() == "zh"
    assert _("Forward algorithm") == "前向算法"
    assert ngettext("{count:,} state", "{count:,} states", 2) == "{count:,} 个状态"
    assert example().load().states == ("欢乐谷", "迪士尼", "外滩")


@pytest.mark.parametrize("locale", ["zh_CN.UTF-8", "zh_SG", "zh"])
def test_a_chinese_system_gets_chinese(monkeypatch, locale):
    monkeypatch.setenv("LANGUAGE", locale)
    set_language(None)
    assert language() == "zh"


@pytest.mark.parametrize("shipped", [*examples(), *course()], ids=lambda shipped: shipped.path.stem)
def test_a_shipped_scenario_differs_only_in_its_words(shipped):
    english = shipped.load()
    set_language("zh")
    chinese = shipped.load()
    assert chinese.title != english.title
    assert json.loads(to_json(chinese)) == map_words(json.loads(to_json(english)), example_text)
