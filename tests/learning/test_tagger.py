from dataclasses import replace

import pytest

from hmmgui import core
from hmmgui.data import read_dataset
from hmmgui.learning import evaluate, fit
from hmmgui.learning.training import History, TrainSettings
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.words import word_classes

# Each tag is as likely anywhere, so only the words themselves can tell.
RUSSIAN = {
    "VERB": ["читать", "писать", "играть", "думать"],
    "ADJ": ["новый", "старый", "белый", "умный"],
    "NAME": ["Анна", "Борис", "Вера", "Глеб"],
    "NUM": ["12", "7", "305", "1999"],
}


def tagger(tmp_path, text):
    (tmp_path / "corpus.txt").write_text(text, encoding="utf-8")
    return from_json(to_json(fit(replace(read_dataset(tmp_path / "corpus.txt"), words=True)).scenario))


def tags(scenario, *words):
    return [scenario.states[i] for i in core.viterbi(scenario.model, scenario.series(list(words)).observations).path]


def test_unseen_words_are_tagged_by_ending_and_shape_after_saving(tmp_path):
    lines = [f"{word}/{tag} ./STOP" for tag, words in RUSSIAN.items() for word in words]
    scenario = tagger(tmp_path, "\n".join(lines))
    assert [tags(scenario, word)[0] for word in ("делать", "красный", "Дарья", "42")] == list(RUSSIAN)


def test_training_leaves_unseen_words_possible(tmp_path):
    lines = [f"{word}/{tag} ./STOP" for tag, words in RUSSIAN.items() for word in words]
    trained = History(tagger(tmp_path, "\n".join(lines)), TrainSettings(iterations=3)).trained
    assert [tags(trained, word)[0] for word in ("делать", "красный", "анна", "42")] == list(RUSSIAN)


def test_any_sentence_has_a_path_even_with_no_rare_word(tmp_path):
    scenario = tagger(tmp_path, "我/PRON 爱/VERB 外滩/NOUN\n" * 20)
    assert tags(scenario, "他", "爱", "<s>") == ["PRON", "VERB", "NOUN"]
    assert tags(scenario, "外滩", "外滩", "我")[-1] == "PRON"


@pytest.mark.parametrize(
    ("word", "shape"),
    [("Running", "‹Aa›"), ("NASA", "‹AA›"), ("3.14", "‹9›"), ("B52", "‹9a›"), ("?!", "‹#›"), ("किताब", "‹a›")],
)
def test_shapes(word, shape):
    assert word_classes(word)[-2:] == [shape, "‹?›"]


def test_the_treebank(shared):
    scenario = fit(read_dataset(shared / "data" / "en_ewt-ud-dev.conllu")).scenario
    assert evaluate(scenario, read_dataset(shared / "data" / "en_ewt-ud-test.conllu")).accuracy >= 0.90
