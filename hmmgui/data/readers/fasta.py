"""FASTA, FASTQ, GenBank and Stockholm: one sequence a record."""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.data.dataset import Dataset, class_names, split
from hmmgui.data.readers.source import BLOCK, Source, at_line, lines
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.alignment import AMINO_ACIDS, UNCERTAIN_ACIDS, UNCERTAIN_BASES
from hmmgui.text.numerals import shorten

_SUFFIXES = (".fa", ".fasta", ".fna", ".faa", ".fas", ".ffn", ".fsa")
_BEGINNINGS = {"FASTQ": r"@.*\n(?:[A-Za-z.]+\s*\n)+\+", "GenBank": r"LOCUS +\S", "Stockholm": r"# STOCKHOLM"}
_FILLERS = string.whitespace + string.digits + "-.*"  # Position numbers, an alignment's gaps, a protein's stop.
_HEADING = re.compile(r"[^\S\n]*([>;#])([^\n]*)")
_WORD = re.compile(r"[^\s|]+")
_SAMPLED_HEADINGS, _LONGEST_HEADING, _MOST_FIELDS = 200, 500, 6
_NEXT_HEADING = re.compile(r"\n(?=[ \t]*[>;#])")


def format_of(opening: list[str], source: Source) -> str | None:
    """FASTA may stand under a title. Quoted e-mail has lines with > too, but goes on in words."""
    for name, beginning in _BEGINNINGS.items():
        if re.match(beginning, "\n".join(opening[:100]).lstrip()):
            return name
    filled = [line.strip() for line in opening if line.strip() and line[0] not in ";#"]
    first = next((index for index, line in enumerate(filled[:10]) if line[0] == ">"), None)
    body = [line for line in filled[first:] if line[0] != ">"]
    runs = sum(
        bool(re.fullmatch("[A-Za-z*-]{10,}", line)) if first else line.isupper() or line.islower() or " " not in line
        for line in body
    )
    alike = first is not None and not source.is_table and runs * 2 >= max(len(body), bool(first))
    return "FASTA" if alike or source.suffix in _SUFFIXES else None


def read_records(text: str, kind: str, suffix: str, scenario: Scenario | None) -> Dataset:
    notes = [kind]
    if kind != "FASTA":
        text = {"FASTQ": _from_fastq, "GenBank": _from_genbank, "Stockholm": _from_stockholm}[kind](text)
    elif (first := re.search(r"(?m)^[ \t]*>", text)) and re.search(
        r"(?m)^[ \t]*[^;#\s]", above := text[: first.start()]
    ):
        text = "\n" * above.count("\n") + text[first.start() :]
        notes.append(_("the text above the first record passed over"))
    return replace(_read_fasta(text, scenario, protein=suffix == ".faa"), notes=tuple(notes))


def with_classes(dataset: Dataset, by: Sequence[str]) -> Dataset:
    """From each heading: its word of that number, or its value for that key, as in “family=globin”."""

    def field(heading: str, key: str) -> str:
        if found := _field(heading, key):
            return found
        text = _("The heading “{heading}” has no “{key}”. --by takes the number of a word in it, or a key before =.")
        raise InputError(text.format(heading=shorten(heading, 60), key=shorten(key)))

    keys = (by,) if isinstance(by, str) else by
    sequences = tuple(replace(s, label=" ".join(field(s.name, key) for key in keys)) for s in dataset.sequences)
    note = _("classes from the headings: {names}").format(names=shorten(", ".join(class_names(sequences)), 60))
    return replace(dataset, sequences=sequences, notes=(*dataset.notes, note))


def class_fields(headings: Sequence[str], *, shared: bool) -> dict[str, list[str]]:
    """What `with_classes` could take, each with its values. If `shared`, some records must have the same one."""
    sample = [heading[:_LONGEST_HEADING] for heading in headings[:: len(headings) // _SAMPLED_HEADINGS + 1]]
    if len(sample) < 2:
        return {}
    numbers = [str(number) for number, word in enumerate(_WORD.findall(sample[0]), 1) if "=" not in word]
    fields = {}
    for key in [*re.findall(r"(\w+)=", sample[0])[:_MOST_FIELDS], *numbers[:_MOST_FIELDS]]:
        values = list(dict.fromkeys(_field(heading, key) for heading in sample))
        if all(values) and 1 < len(values) <= len(sample) - shared:
            fields[key] = values
    return fields


def _field(heading: str, key: str) -> str:
    words = _WORD.findall(heading)
    if key.isdecimal() and 0 < int(key) <= len(words):
        return str(words[int(key) - 1])
    found = re.search(rf"(?:^|[\s|;\[]){re.escape(key)}=([^|;\]=]+?)(?=\s+\S+=|\s*(?:[|;\[\]]|$))", heading)
    return found[1] if found else ""


def _from_fastq(text: str) -> str:
    """As FASTA, line for line. Qualities may begin with @ or +, so they are told by their number."""
    kept, bases, in_record = [], 0, False
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        if in_record:
            in_record = line[:1] != "+"
            bases += len(line) * in_record
            kept.append(line * in_record)
        elif bases > 0 or not line:
            bases -= len(line)
            kept.append("")
        elif line[0] == "@" and not bases:
            in_record = True
            kept.append(">" + line[1:])
        else:
            raise at_line(number, _("A FASTQ record begins with @, and has a quality for each base."))
    if bases or in_record:
        raise at_line(len(kept), _("A FASTQ record begins with @, and has a quality for each base."))
    return "\n".join(kept)


def _from_genbank(text: str) -> str:
    kept, in_sequence = [], False
    for line in lines(text):
        locus = re.match(r"LOCUS +(\S+)", line)
        in_sequence = in_sequence and not locus and not line.startswith("//")
        kept.append(">" + locus[1] if locus else line * in_sequence)
        in_sequence = in_sequence or line.startswith("ORIGIN")
    return "\n".join(kept)


def _from_stockholm(text: str) -> str:
    """A sequence goes on under its name in each block of its alignment."""
    records: dict[tuple[int, str], list[str]] = {}
    alignment = 0
    for line in lines(text):
        alignment += line.startswith("//")
        if line.strip() and not line.startswith(("#", "//")):
            name, *letters = line.split()
            records.setdefault((alignment, name), []).extend(letters)
    return "".join(f">{name}\n{''.join(letters)}\n" for (_alignment, name), letters in records.items())


def _read_fasta(text: str, scenario: Scenario | None, *, protein: bool) -> Dataset:
    """A letter that the model has as a symbol is kept, even where it would be missing, as N is, or passed over."""
    own = "".join(name.upper() for name in (scenario.alphabet.names if scenario else ()) if _is_letter(name))
    fillers = bytes(ord(character) for character in _FILLERS if character not in own)
    names: list[str] = []
    lengths: list[int] = []
    letters = bytearray()
    for name, start, end in _stretches(text):
        before = len(letters)
        for first in range(start, end, BLOCK):
            block = text[first : min(end, first + BLOCK)].replace("\xa0", " ")
            letters += block.encode("ascii", "backslashreplace").upper().translate(None, fillers)
            limits.OBSERVATIONS.check(len(letters))
        if name is not None or (not names and letters):
            names.append(name or "")
            lengths.append(0)
            limits.SEQUENCES.check(len(names))
        if names:
            lengths[-1] += len(letters) - before
    if 0 in lengths:
        number = lengths.index(0)
        raise InputError(_("The record “{name}” has no sequence.").format(name=names[number] or number + 1))
    codes, symbols = _coded(np.frombuffer(letters, np.uint8), own, text, protein or set(own) >= set(AMINO_ACIDS))
    return Dataset.of_symbols(map(Series, split(codes, lengths), names), symbols)


def _is_letter(name: str) -> bool:
    return len(name) == 1 and name.isascii() and not name.isspace()


def _stretches(text: str) -> Iterator[tuple[str | None, int, int]]:
    """The text between headings, each with its record's name; None where it follows a comment."""
    position = 0
    while position < len(text):
        heading = _HEADING.match(text, position)
        start = heading.end() if heading else position
        following = _NEXT_HEADING.search(text, start)
        position = following.end() if following else len(text)
        yield heading[2].strip() if heading and heading[1] == ">" else None, start, position


def _coded(letters: NDArray[np.uint8], own: str, text: str, protein: bool) -> tuple[NDArray[np.int32], str]:
    counts = np.zeros(128, np.int64)
    for start in range(0, len(letters), BLOCK):
        counts += np.bincount(letters[start : start + BLOCK], minlength=128)
    present = "".join(map(chr, np.flatnonzero(counts)))
    bases = 0 if protein else sum(int(counts[ord(base)]) for base in "ACGTUN")
    if bases >= 0.9 * len(letters) or (bases > 0.6 * len(letters) and set(present) <= set("ACGTU" + UNCERTAIN_BASES)):
        symbols, uncertain, rare = "ACGU" if "U" in present and "T" not in present else "ACGT", UNCERTAIN_BASES, "U"
    else:
        symbols, uncertain, rare = AMINO_ACIDS, UNCERTAIN_ACIDS, "OU"
    symbols += "".join(letter for letter in present if letter in own + rare and letter not in symbols)
    if set(present) - set(symbols + uncertain):
        raise _stray(text, symbols + uncertain + _FILLERS + "\xa0")
    table = np.full(128, MISSING, np.int32)
    table[list(symbols.encode())] = np.arange(len(symbols))
    return table[letters], symbols


def _stray(text: str, allowed: str) -> InputError:
    pattern = re.compile(f"[^{re.escape(allowed + allowed.lower())}]")
    stray = next(match for _name, start, end in _stretches(text) if (match := pattern.search(text, start, end)))
    problem = _(
        "“{letter}” does not belong in this sequence. Write N for an unknown base, X for an unknown amino acid."
    )
    return at_line(text.count("\n", 0, stray.start()) + 1, problem.format(letter=stray[0]))
