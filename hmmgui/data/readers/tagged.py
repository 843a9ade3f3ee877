"""Tagged text: CoNLL-U, word/TAG, and a word with its tag on each line. Each sentence is a sequence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.dataset import Codebook, Dataset
from hmmgui.data.options import ReadOptions, listed
from hmmgui.data.readers.source import at_line, lines
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Series
from hmmgui.text.numerals import shorten

Sentence = tuple[str, list[str], list[str | None]]  # Its name, words and tags.

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # A multiword range, or an empty node.
_SENTENCE_NAME = re.compile(r"#\s*sent_id\s*=(.*)")
_FEW_SYMBOLS = 30


def looks_like_conllu(opening: list[str]) -> bool:
    rows = [_conllu_fields(line) for line in opening if line.strip() and not line.lstrip().startswith("#")]
    numbered = sum(len(row) == len(_FIELDS) and row[0][:1].isdigit() and "_" in row for row in rows)
    return numbered * 2 > len(rows)


def read_conllu(text: str, options: ReadOptions) -> Dataset:
    word, *others = map(_field, listed(options.column) or ["form"])
    if others:
        raise InputError(_("Only one field of CoNLL-U can be observed."))
    tag = next(map(_field, ["upos"] if options.state_column is None else listed(options.state_column)), None)
    sentences = _conllu_sentences(text, word, tag)
    if options.unit == "letter":  # Each has its word's tag.
        sentences = (
            (name, list("".join(words)), [tag for word, tag in zip(words, tags, strict=True) for _letter in word])
            for name, words, tags in sentences
        )
    return _corpus(sentences, always_words=word in (1, 2) and options.unit != "letter")


def looks_slashed(opening: list[str]) -> bool:
    tokens = " ".join(opening).split()[:2000]
    tagged = sum(token != "N/A" and any(map(str.isalpha, _word_and_tag(token)[1])) for token in tokens)
    return tagged * 2 > len(tokens)


def read_slashed(text: str) -> Dataset:
    return _corpus(_slashed_sentences(text))


def looks_vertical(opening: list[str]) -> bool:
    """Unlike a table it has blank lines, between its sentences."""
    rows = [line.split() for line in "\n".join(opening).strip().split("\n")]
    pairs = [row for row in rows if len(row) == 2]
    if not pairs or len(pairs) < 0.9 * sum(map(bool, rows)) or all(rows) or pairs[0][0][-1] in ",;":
        return False
    tags = Counter(tag for _word, tag in pairs)
    worded = sum(not word[-1].isdigit() and not tag[-1].isdigit() for word, tag in pairs)
    tabular = headings.key(pairs[0][1]) in headings.STATES and not _is_header(pairs[0])
    return worded * 2 > len(pairs) and len(tags) < len(pairs) and not tabular


def read_vertical(text: str) -> Dataset:
    return _corpus(_vertical_sentences(text))


def is_vocabulary(distinct: int, length: int) -> bool:
    """Whether other text would hold words that this does not; a few symbols, each seen often, are all there are."""
    return distinct > _FEW_SYMBOLS or length < 3 * distinct


def _corpus(sentences: Iterable[Sentence], *, always_words: bool = False) -> Dataset:
    symbols, states = Codebook(), Codebook()
    sequences, length = [], 0
    for name, words, tags in sentences:
        sequences.append(Series(symbols.encode(words), name, states.encode(tags) if any(tags) else None))
        length += len(words)
        limits.OBSERVATIONS.check(length)
        limits.SEQUENCES.check(len(sequences))
    running = always_words or is_vocabulary(len(symbols.names), length)
    return Dataset.of_symbols(sequences, symbols.names, states.names, words=running)


def _paragraphs(text: str) -> Iterator[Iterator[tuple[int, str]]]:
    grouped = groupby(enumerate(lines(text), 1), lambda numbered: bool(numbered[1].strip()))
    return (paragraph for filled, paragraph in grouped if filled)


def _field(choice: str) -> int:
    for index, name in enumerate(_FIELDS):
        if choice.strip().casefold() in (name, str(index + 1)):
            return index
    text = _("There is no column “{name}”. The columns are: {known}.")
    raise InputError(text.format(name=shorten(choice), known=", ".join(_FIELDS)))


def _conllu_fields(line: str) -> list[str]:
    return line.strip().split("\t" if "\t" in line else None)


def _conllu_sentences(text: str, word: int, tag: int | None) -> Iterator[Sentence]:
    """The words' own numbers say where a sentence begins, so a lost or a stray blank line changes nothing."""
    name = next_name = ""
    words: list[str] = []
    tags: list[str | None] = []
    for number, line in enumerate(lines(text), 1):
        if line.lstrip()[:1] in ("", "#"):
            if named := _SENTENCE_NAME.match(line.lstrip()):
                next_name = named[1].strip()
            continue
        fields = _conllu_fields(line)
        if len(fields) != len(_FIELDS) or "" in fields:
            problem = _("A CoNLL-U line has 10 fields between tabs, and this has {count}.")
            raise at_line(number, problem.format(count=sum(map(bool, fields))))
        if _NOT_A_WORD.fullmatch(fields[0]):
            continue
        if fields[0] == "1":
            if words:
                yield name, words, tags
            name, next_name, words, tags = next_name, "", [], []
        elif fields[0] != str(len(words) + 1):
            problem = _("The word is numbered “{found}” where {expected} belongs.")
            raise at_line(number, problem.format(found=shorten(fields[0]), expected=len(words) + 1))
        words.append(fields[word].strip())
        tags.append(None if tag is None or fields[tag] == "_" else fields[tag].strip())
    if words:
        yield name, words, tags


def _word_and_tag(token: str) -> tuple[str, str]:
    """The last slash divides, as in 1/2/NUM; the Penn Treebank writes that word 1\\/2."""
    word, _slash, tag = token.rpartition("/")
    return (word.replace("\\/", "/"), tag) if word else (token, "")


def _slashed_sentences(text: str) -> Iterator[Sentence]:
    for number, line in enumerate(lines(text), 1):
        words: list[str] = []
        tags: list[str | None] = []
        for token in re.finditer(r"\S+", line):
            word, tag = _word_and_tag(token[0])
            if not tag:
                raise at_line(number, _("“{text}” has no tag. Write word/TAG.").format(text=shorten(token[0])))
            words.append(word)
            tags.append(tag)
        if words:
            yield "", words, tags


def _is_header(pair: list[str]) -> bool:
    return headings.key(pair[0]) in headings.WORDS and headings.key(pair[1]) in headings.STATES | {"pos"}


def _vertical_sentences(text: str) -> Iterator[Sentence]:
    for count, paragraph in enumerate(_paragraphs(text)):
        words: list[str] = []
        tags: list[str | None] = []
        for number, line in paragraph:
            fields = line.strip().split("\t" if "\t" in line else None)
            if len(fields) != 2:
                raise at_line(number, _("Each line must hold one word and its tag."))
            if count or words or not _is_header(fields):
                words.append(fields[0].strip())
                tags.append(fields[1].strip())
        yield "", words, tags
