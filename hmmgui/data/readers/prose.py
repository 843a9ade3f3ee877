"""Running text, by letter or by word."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from hmmgui import limits
from hmmgui.data.dataset import Codebook, Dataset
from hmmgui.data.readers.source import BLOCK, lines
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.series import Alphabet
from hmmgui.scenario.typed.sentences import split_sentence

SPACES = (" ", "␣", "_", "space")  # What a model may call the gap between words.
_APOSTROPHES = "'’ʼ"
_STOPS = frozenset(".!?。！？…।؟")
_CLOSERS = frozenset("\"'”’」』)）]")
_SPACED_HAN = re.compile(r"[\u3400-\u9fff] [\u3400-\u9fff]")
_ABBREVIATION = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|St|[A-HJ-Z])")


class _Letters(dict[int, str]):
    """A table for str.translate: letters in lower case, apostrophes dropped, a space for anything else."""

    def __init__(self, alphabet: Alphabet | None) -> None:
        super().__init__()
        self._alphabet = alphabet

    def __missing__(self, point: int) -> str:
        self[point] = self._letter(chr(point))
        return self[point]

    def _letter(self, character: str) -> str:
        alphabet = self._alphabet
        if alphabet and not character.isspace() and (code := alphabet.find(character)) is not None:
            return alphabet.names[code] if alphabet.names[code] not in SPACES else " "
        if character in _APOSTROPHES:
            return ""
        if unicodedata.category(character)[0] not in "LM":
            return " "
        letter = unicodedata.normalize("NFKC", character).lower()
        bare = unicodedata.normalize("NFD", letter)[0]
        return bare if alphabet and alphabet.find(letter) is None and alphabet.find(bare) is not None else letter


def has_han(text: str) -> bool:
    return bool(re.search(r"[\u3400-\u9fff]", text[:2000]))


def read_letters(text: str, scenario: Scenario | None) -> Dataset:
    """One sequence, with one space for each run of what is not a letter. A model's own symbols are kept as they are."""
    alphabet = scenario.alphabet if scenario and not scenario.numeric and not scenario.open_vocabulary else None
    space = next((name for name in SPACES if alphabet is None or name in alphabet.names), None)
    table, book = _Letters(alphabet), Codebook()
    parts, length, after_space = [np.empty(0, np.int32)], 0, True
    for start in range(0, len(text), BLOCK):
        block = re.sub(" +", " " if space else "", text[start : start + BLOCK].translate(table))
        block = block.lstrip(" ") if after_space else block
        after_space = block.endswith(" ") if block else after_space
        points = np.frombuffer(block.encode("utf-32-le"), np.uint32)
        used = np.flatnonzero(np.bincount(points))
        parts.append(book.encode(map(chr, used))[np.searchsorted(used, points)])
        length += len(block)
        limits.OBSERVATIONS.check(length - 1)
    codes = np.concatenate(parts)
    codes = codes[:-1] if after_space and space else codes
    symbols = tuple(space if name == " " and space else name for name in book.names)
    return Dataset.of_symbols((Series(codes),), symbols).sorted()


def read_words(text: str, scenario: Scenario | None) -> Dataset:
    """One sequence a sentence. A tagger's vocabulary says where words end."""
    vocabulary = scenario.alphabet if scenario and scenario.open_vocabulary else Alphabet(())
    # Chinese that has been divided into words already stays so.
    segmented = len(_SPACED_HAN.findall(text, 0, 2000)) * 10 > min(len(text), 2000)
    book, sequences, length = Codebook(), [], 0
    for sentence in _sentences(text, None if segmented else vocabulary):
        sequences.append(Series(book.encode(sentence)))
        length += len(sentence)
        limits.OBSERVATIONS.check(length)
        limits.SEQUENCES.check(len(sequences))
    return Dataset.of_symbols(sequences, book.names, words=True)


def _sentences(text: str, vocabulary: Alphabet | None) -> Iterator[list[str]]:
    """A sentence ends at a blank line, or at a stop with the quotes that close it, unless lower case follows."""
    sentence: list[str] = []
    stopped = False
    for line in lines(text):
        if sentence and not line.strip():
            yield sentence
            sentence, stopped = [], False
        spans = split_sentence(line, vocabulary) if vocabulary else (word.span() for word in re.finditer(r"\S+", line))
        for start, end in spans:
            word = line[start:end]
            closes = word[0] in _STOPS or (word[0] in _CLOSERS and bool(line[start - 1 : start].strip()))
            if stopped and not closes:
                if not word[0].islower():
                    yield sentence
                    sentence = []
                stopped = False
            if word[0] in _STOPS and sentence and not (word == "." and _ABBREVIATION.fullmatch(sentence[-1])):
                stopped = True
            sentence.append(word)
    if sentence:
        yield sentence
