"""Word segmentation: counted from a corpus, legal, and aligned with its input."""

import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import hmmgui
from hmmgui import InputError
from hmmgui.cli import commands
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.learning import evaluate
from hmmgui.scenario.examples import example
from hmmgui.scenario.typed.observations import parse_series, series_text
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.rendering import step_text
from hmmgui.steps.traces import build_trace

CORPUS = "我们  喜欢  音乐  。\r\n\r\n他\u3000在\u3000图书馆\u3000看\u3000书\u3000。\r\n我 喜欢 图书馆 。\r\n"


def run(*arguments):
    result = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.fixture
def segmenter():
    return hmmgui.fit_segmenter(CORPUS).scenario


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "corpus.utf8").write_bytes(CORPUS.encode("utf-8-sig"))
    run("fit", tmp_path / "corpus.utf8", "--segment", "--output", tmp_path / "model.json")
    return tmp_path / "model.json"


def test_the_moves_are_the_corpus_counts_with_a_half_added(segmenter):
    model = segmenter.model
    assert segmenter.states == ("B", "M", "E", "S")
    assert model.start == pytest.approx([1.5 / 4, 0, 0, 2.5 / 4])
    assert model.transition[0] == pytest.approx([0, 2.5 / 7, 4.5 / 7, 0])


def test_just_the_paths_that_spell_whole_words_are_possible(segmenter):
    for path in itertools.product("BMES", repeat=4):
        possible = hmmgui.path_log_probability(segmenter, "我猫。书", list(path)) > -np.inf
        assert possible == bool(re.fullmatch("(BM*E|S)+", "".join(path)))


def test_any_text_is_divided_with_nothing_lost_and_no_word_across_a_space(segmenter):
    random = np.random.default_rng(0)
    for _trial in range(200):
        text = "".join(random.choice(list("我们书猫𠀀😀a7７.,?。 \t\u3000"), random.integers(1, 9)))
        words = hmmgui.segment(segmenter, text)
        assert "".join(words) == "".join(text.split())
        ends = set(itertools.accumulate(map(len, words)))
        assert set(itertools.accumulate(map(len, text.split()))) <= ends


@pytest.mark.parametrize("run_of", ["2024", "3.14", "1,000", "Python", "ＭＰ３", "café"])
def test_a_number_or_a_latin_word_is_never_cut(segmenter, run_of):
    assert any(run_of in word for word in hmmgui.segment(segmenter, f"我喜欢{run_of}。"))


def test_a_corpus_in_latin_letters_is_learned_by_its_letters():
    found = hmmgui.fit_segmenter([["ab", "c", "ab"], ["c", "ab", "c"]] * 3)
    assert hmmgui.segment(found.scenario, ["abcab", ""]) == [["ab", "c", "ab"], []]


def test_decode_keeps_each_line_and_each_character_in_its_place(saved, tmp_path):
    lines = ["", "我们喜欢图书馆。", "", "  ", "他 看书, a/b 12?", "1"]
    (text := tmp_path / "text.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    found = run("decode", saved, "--data", text, "--json")["sequences"]
    assert [len(each["path"]) for each in found] == list(map(len, lines))
    assert ["".join(each["words"]) for each in found] == [line.replace(" ", "") for line in lines]
    assert found[1]["words"] == ["我们", "喜欢", "图书馆", "。"]
    assert run("decode", saved, "--data", text).splitlines() == [" ".join(each["words"]) for each in found]
    assert len(run("score", saved, "--data", text, "--json")["sequences"]) == 4


def test_f1_is_over_words_and_the_answers_spaces_are_not_shown_to_the_model(saved, tmp_path):
    (gold := tmp_path / "gold.txt").write_text("我们 喜 欢 图书馆 。\n", encoding="utf-8")
    scores = run("evaluate", saved, "--data", gold, "--json")
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((3 / 4, 3 / 5, 2 / 3))


@pytest.mark.parametrize(
    "text",
    [
        "我们/r 喜欢/v 书/n\n他/r 看/v 图书馆/n\n",
        "我 B\n们 E\n喜 B\n欢 E\n书 S\n\n他 S\n看 S\n图 B\n书 M\n馆 E\n",
        "".join(
            f"{number}\t{word}\t_\tX\t_\t_\t0\t_\t_\t_\n"
            for sentence in ("我们 喜欢 书", "他 看 图书馆")
            for number, word in enumerate(sentence.split(), 1)
        ),
    ],
)
def test_every_form_of_corpus_gives_the_same_model(tmp_path, text):
    (path := tmp_path / "corpus.txt").write_text(text, encoding="utf-8")
    found = hmmgui.fit(read_dataset(path, ReadOptions(unit="segment")))
    assert found.model == hmmgui.fit_segmenter("我们 喜欢 书\n他 看 图书馆").model


def test_text_without_spaces_is_no_corpus():
    with pytest.raises(InputError, match="not divided into words"):
        hmmgui.fit_segmenter("我们喜欢音乐。\n他在看书。")


def test_a_typed_sentence_is_read_by_character_and_viterbi_ends_with_its_words(segmenter):
    series = parse_series("我们喜欢 Ab?", segmenter)
    assert len(series) == 8 and series_text(series, segmenter) == "我们喜欢 Ab?"
    trace = build_trace("viterbi", replace(segmenter, sequences=(series,)), 0, Notation())
    assert "words = 我们 / 喜欢 / Ab / ?" in step_text(trace[-1]).splitlines()


def test_the_shipped_example_is_counted_from_its_own_sentences():
    shipped = example("chinese-words").load()
    counted = hmmgui.fit(shipped).scenario
    assert counted.symbols == shipped.symbols
    for table, grid in shipped.grids.items():
        assert grid.values == pytest.approx(counted.grids[table].values, abs=1e-7)


def test_word_f1_on_universal_dependencies(shared):
    corpus = read_dataset(shared / "data/zh_gsdsimp-ud-dev.conllu", ReadOptions(unit="segment"))
    segmenter = hmmgui.fit(corpus).scenario
    scores = evaluate(segmenter, read_dataset(shared / "data/zh_gsdsimp-ud-test.conllu", None, segmenter)).words
    assert scores.true == 12_012 and scores.f1 >= 0.78
