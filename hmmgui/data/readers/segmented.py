"""Text by character, for a word segmenter: a corpus that is divided into words, or lines that are still to be."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hmmgui import limits
from hmmgui.data.dataset import Codebook, Dataset
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Series
from hmmgui.scenario.characters import TAGS, has_tags, tags_of

_LONGEST_MEAN_WORD = 8  # In characters. Past this, what stands between the spaces are clauses.


def is_segmented(dataset: Dataset) -> bool:
    """Whether it is running text by character, with B, M, E and S as its true states."""
    return dataset.words and has_tags(dataset.states) and all(len(symbol) == 1 for symbol in dataset.symbols or ())


def read_lines(lines: Iterable[str]) -> Dataset:
    """A sequence for each line, even a blank one, and a step for each character, even a space."""
    return _by_character((_line_name(number), line, "") for number, line in enumerate(lines, 1))


def read_spaced(lines: Iterable[str]) -> Dataset:
    """A sentence on each line, with spaces between its words."""
    dataset = of_words((_line_name(number), line.split()) for number, line in enumerate(lines, 1) if line.strip())
    words = sum(np.count_nonzero(np.asarray(series.states) >= TAGS.index("E")) for series in dataset.sequences)
    if dataset.length > _LONGEST_MEAN_WORD * words or words == len(dataset.sequences):
        raise InputError(_("This text is not divided into words. Put spaces between them, and a sentence a line."))
    return dataset


def of_tagged(words: Dataset) -> Dataset:
    """The characters of a data set of words. Its own tags are passed over, unless they are B, M, E and S already."""
    if is_segmented(already := replace(words, words=True)):
        return already
    symbols = ["".join(symbol.split()) for symbol in words.symbols or ()]
    return of_words((s.name, [symbols[code] for code in s.observations.tolist()]) for s in words.sequences)


def of_words(sentences: Iterable[tuple[str, list[str]]]) -> Dataset:
    """Each sentence is its name and its words."""
    dataset = _by_character((name, "".join(words), tags_of(filter(None, words))) for name, words in sentences)
    return replace(dataset, states=TAGS)


def _by_character(sentences: Iterable[tuple[str, str, str]]) -> Dataset:
    symbols, states = Codebook(), Codebook()
    states.encode(TAGS)
    sequences, length = [], 0
    for name, text, tags in sentences:
        limits.OBSERVATIONS.check(length := length + len(text))
        sequences.append(Series(symbols.encode(text), name, states.encode(tags) if tags else None))
        limits.SEQUENCES.check(len(sequences))
    return Dataset.of_symbols(sequences, symbols.names, words=True)


def _line_name(number: int) -> str:
    return _("Line {number}").format(number=number)
