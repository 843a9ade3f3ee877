"""Observations written out in a list or a run, as in “sun, rain, sun”, “1.5 2.25” or “HTTH”."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from hmmgui import limits
from hmmgui.data.dataset import Codebook, Dataset, DataVariable
from hmmgui.data.options import Unit
from hmmgui.data.readers.source import BLOCK, at_line, lines
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.typed.numbers import bracketed_steps, read_numbers
from hmmgui.scenario.typed.observations import parse_series
from hmmgui.text.cells import MISSING_NAMES, looks_numeric
from hmmgui.text.lists import CLOSING, OPENING, UnreadableText
from hmmgui.text.numerals import shorten

_COMMAS = ",，、;；\t"
_WRAPPING = OPENING + CLOSING + "\"'"
_INNER_LIST = re.compile(r'\[(?:"[^"\n]*"|[^][])*+\]')
_MOST_NAMES = 50
_MOST_LETTERS = 26
_WRAPPED_WIDTH = 50


def read_for_model(text: str, scenario: Scenario) -> Dataset:
    """As if it had been typed in the observations bar."""
    _check_length(text, () if scenario.numeric else scenario.alphabet.names)
    sequences = []
    # With several variables, lines are sequences only if they hold several steps in brackets.
    as_one = scenario.form.width > 1 and not any(map(bracketed_steps, text[:BLOCK].split("\n")[:100]))
    for line, written in _written_sequences(text, as_one or (scenario.form.width > 1 and text.lstrip()[:2] == "[[")):
        try:
            sequences.append(parse_series(written, scenario))
        except UnreadableText as error:
            raise at_line(line + written.count("\n", 0, error.span[0]), error) from error
    return Dataset.of(replace(scenario, sequences=tuple(sequences)))


def read_list(text: str, opening: list[str], unit: Unit | None) -> Dataset | None:
    """With no model to go by. None if the text is not a list but running prose."""
    sample = "\n".join(opening)[:20_000]
    separators = _COMMAS if any(comma in sample for comma in _COMMAS) else " "
    item = re.compile(rf"[^{separators}\n]+")
    names = list(_names(item, sample))
    words = [name for name in _names(re.compile(rf"[^\s{_COMMAS}]+"), sample) if name]
    in_runs = separators == " " and _is_runs(words)
    if unit != "letter" and not in_runs and sum(map(looks_numeric, words)) * 2 > len(words):
        _check_length(text, ())
        return _read_numbers(text)
    if in_runs and unit != "word":
        return _read_runs(text)
    if unit == "letter" or not _is_names([name for name in names if name], separators):
        return None
    _check_length(text, [name for name in names if name])
    book = Codebook()
    sequences = tuple(Series(book.encode(_names(item, written))) for _line, written in _written_sequences(text))
    return Dataset.of_symbols(sequences, book.names).sorted()


def _check_length(text: str, names: Sequence[str]) -> None:
    """Counting is far quicker than reading, so a list that is too long is refused at once."""
    if len(text) <= limits.OBSERVATIONS.most:
        return
    distinct = set(names)
    if 0 < len(distinct) <= _MOST_NAMES and max(map(len, distinct)) == 1:
        limits.OBSERVATIONS.check(sum(map(text.count, distinct)))
        return
    # A comma between digits may be a decimal one, and a word cut in two by a block's end counts once.
    words, longest = 0, max((len(name.split()) for name in distinct), default=1) or 1
    commas = "" if not distinct and re.search(r"\d[ \t;]+-?\d", text[:BLOCK]) else _COMMAS
    spaces = str.maketrans(commas, " " * len(commas))
    for start in range(0, len(text), BLOCK):
        words += len(text[start : start + BLOCK].translate(spaces).split()) - 1
        limits.OBSERVATIONS.check(words // longest)


def _names(item: re.Pattern[str], text: str) -> Iterator[str | None]:
    for match in item.finditer(text):
        if name := " ".join(match[0].split()).strip(_WRAPPING + " "):
            yield None if name in MISSING_NAMES else name


def _is_names(names: list[str], separators: str) -> bool:
    """Few and short, with no sentence's punctuation; and met again, unless commas set single words apart."""
    distinct = set(names)
    if (
        not names
        or len(distinct) > _MOST_NAMES
        or any(re.search(r"[!?。！？“”]|[.:](?!\d)", name) for name in distinct)
    ):
        return False
    longest = max(len(name.split()) for name in distinct)
    repeated = len(distinct) * 4 <= len(names) * 3
    listed = separators != " " and longest == 1 and max(map(len, distinct)) < 20
    return longest <= 4 and (repeated or listed or max(map(len, distinct)) == 1)


def _is_runs(words: list[str]) -> bool:
    """Long words made of few letters, such as ACGT or a die's faces."""
    joined = "".join(words).replace("?", "")
    if not joined.isalnum() or len(set(joined.upper())) > _MOST_LETTERS:
        return False
    typical = len(joined) / len(words)
    if joined.isdecimal():
        return typical > 15 or (len(words) == 1 and typical > 4)
    few_letters = (
        len(set(joined.upper())) <= min(4, len(joined) - 1) and typical >= 4 and len(set(words)) * 4 > len(words) * 3
    )
    return few_letters or (typical > 15 and joined.isascii())


def _read_numbers(text: str) -> Dataset:
    """“(1.0, 2.0) (0.5, 1.5)” has two variables."""
    sequences, widths = [], set()
    for line, written in _written_sequences(text, _is_step_a_line(text)):
        try:
            steps = [read_numbers(step[0], False, Progress()) for step in bracketed_steps(written)]
            widths |= set(map(len, steps)) or {1}
            if len(widths) > 1 or (steps and re.search(r"\d", re.sub(r"[(\[（].*?[)\]）]|^.*?=", "", written))):
                raise UnreadableText(_("Each step must have the same number of values, in brackets."), (0, 0))
            sequences.append(Series(np.array(steps) if steps else np.asarray(read_numbers(written, False, Progress()))))
        except UnreadableText as error:
            raise at_line(line + written.count("\n", 0, error.span[0]), error) from error
    return Dataset(tuple(sequences), (DataVariable(),) * widths.pop())


def _is_step_a_line(text: str) -> bool:
    """More lines than values on each, all in round brackets."""
    rows = [line.strip(" ,") for line in text[:BLOCK].split("\n")[:100] if line.strip()]
    return all(re.fullmatch(r"\([^()]*\)", row) and 0 < row.count(",") < len(rows) - 1 for row in rows)


def _read_runs(text: str) -> Dataset:
    bases = set(text[:BLOCK].upper()) - set("N? \n") in (set("ACGT"), set("ACGU"))
    unknown = "N?" if bases else "?"
    book, sequences = Codebook(), []
    for _line, written in _written_sequences(text):
        letters = "".join(written.split())
        limits.OBSERVATIONS.check(len(letters))
        letters = letters.upper() if bases else letters
        sequences.append(Series(book.encode(None if letter in unknown else letter for letter in letters)))
    return Dataset.of_symbols(sequences, book.names).sorted()


def _written_sequences(text: str, as_one: bool = False) -> Iterator[tuple[int, str]]:
    """Each line is a sequence, with its line number, unless the lines of its paragraph are one list wrapped."""
    if as_one:
        yield 1, text
        return
    if re.match(r"\s*\[\s*\[", text):
        yield from _inner_lists(text)
        return
    count = 0
    for filled, group in groupby(enumerate(lines(text), 1), lambda numbered: bool(numbered[1].strip())):
        paragraph = [(number, line.strip()) for number, line in group if filled]
        written = [line for _number, line in paragraph]
        if _is_wrapped(written):
            paragraph = [(paragraph[0][0], "\n".join(written))]
        count += len(paragraph)
        limits.SEQUENCES.check(count)
        yield from paragraph


def _inner_lists(text: str) -> Iterator[tuple[int, str]]:
    """Each is a sequence; but lists of one item each are a column, as hmmlearn takes a sequence."""
    inner = _INNER_LIST.finditer(text)
    if not any(re.search(rf"[\s{_COMMAS}]", re.sub(r'"[^"]*"', "x", match[0][1:-1]).strip()) for match in inner):
        yield 1, text
        return
    line, end = 1, 0
    for count, match in enumerate(_INNER_LIST.finditer(text), 1):
        limits.SEQUENCES.check(count)
        line += text.count("\n", end, match.start())
        _refuse_stray(text[end : match.start()], line)
        yield line, match[0]
        line, end = line + match[0].count("\n"), match.end()
    _refuse_stray(text[end:], line)


def _refuse_stray(between: str, line: int) -> None:
    if stray := between.strip(f"[] \n{_COMMAS}"):
        raise at_line(line, _("“{text}” stands outside the inner lists.").format(text=shorten(stray)))


def _is_wrapped(written: list[str]) -> bool:
    if len(written) < 2:
        return False
    full = written[:-1]
    if any(line[-1] in CLOSING for line in (line.rstrip(_COMMAS) or line for line in full)):
        return False
    if all(line[-1] in _COMMAS for line in full) and written[-1][-1] not in _COMMAS:
        return True
    if written[0][0] in OPENING and written[-1][-1] in CLOSING:
        return True
    widths = {len(line) for line in full}
    if all(line.isalnum() for line in full):  # Runs wrap at one width exactly.
        width = max(widths)
        last = len(written[-1])
        return len(widths) == 1 and width >= _WRAPPED_WIDTH and (last < width or width in (60, 70, 80))
    return (
        min(widths) >= max(widths) - 15 >= _WRAPPED_WIDTH and max(widths) <= 120 and len(written[-1]) < min(widths) - 15
    )
