"""Multiple alignments: FASTA (A2M and A3M too), Stockholm, Clustal, or plain rows with or without names."""

import re
from collections.abc import Iterable
from contextlib import suppress

from hmmgui import limits
from hmmgui.data.readers.source import at_line, lines, opening_lines
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.alignment import Alignment, likely_letters
from hmmgui.text.numerals import shorten

_CLUSTAL = re.compile(r"\s*(?:CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment)")
_GAPS = str.maketrans("._~–—−*", "-------")
_STRAY = re.compile(r"[^A-Za-z?._~–—−*-]")
_CONSERVATION = re.compile(r"\s[\s*:.]*|\s*\*[\s*:.]*")
Records = list[tuple[str, list[str]]]


def format_name(text: str) -> str:
    if re.match(r"\s*# ?STOCKHOLM", text):
        return "Stockholm"
    return "Clustal" if _CLUSTAL.match(text) else "FASTA" if re.search(r"(?m)^[ \t]*>", text) else ""


def is_alignment(text: str) -> bool:
    """Whether it can be nothing else: it says so, or it is equally long rows of letters with gaps among them."""
    if (kind := format_name(text)) in ("Stockholm", "Clustal"):
        return True
    body = "\n".join(line for line in opening_lines(text) if not line.lstrip().startswith((">", "#", ";")))
    if re.search(r"[A-Z][-.]+[A-Z]|[A-Z]-|-[A-Z]" + "|[a-z]-+[a-z]" * bool(kind), body):
        with suppress(InputError):
            rows = _padded(["".join(pieces) for _name, pieces in _records(text)])
            if len(rows) < 2 or len(set(map(len, rows))) > 1:
                return False
            # Labels such as B-PER and I-LOC have their dashes in one column.
            labels = any(set(column) <= set("-._") for column in zip(*rows, strict=True))
            return bool(kind) or (len(rows[0]) > 2 and "".join(rows).isupper() and not labels)
    return False


def read_alignment(
    text: str, letters: str = "", threshold: float = 0.5, pseudocount: float = 1, *, to_shares: bool = False
) -> Alignment:
    """With no `letters`, the alphabet is the likely one."""
    records = _records(text)
    limits.SEQUENCES.check(len(records))
    rows = tuple(row.translate(_GAPS).upper() for row in _padded(["".join(pieces) for _name, pieces in records]))
    names = tuple(name or str(number) for number, (name, _pieces) in enumerate(records, 1))
    return Alignment(names, rows, alphabet(letters) or likely_letters(rows), threshold, pseudocount, to_shares)


def alphabet(typed: str) -> str:
    return re.sub(r"[\s,]", "", typed).upper()


def alignment_text(alignment: Alignment) -> str:
    return "".join(f">{name}\n{row}\n" for name, row in zip(alignment.names, alignment.rows, strict=True))


def _records(text: str) -> Records:
    kind, numbered = format_name(text), enumerate(lines(text), 1)
    return _fasta(numbered) if kind == "FASTA" else _blocks(numbered, kind)


def _piece(number: int, words: Iterable[str]) -> str:
    piece = "".join(words)
    if stray := _STRAY.search(piece):
        raise at_line(number, _("“{letter}” is neither a letter nor a gap.").format(letter=stray[0]))
    return piece


def _fasta(numbered: Iterable[tuple[int, str]]) -> Records:
    records: Records = []
    for number, line in numbered:
        if (line := line.strip()).startswith(">"):
            records.append((line[1:].strip(), []))
        elif line and line[0] not in "#;":
            if not records:
                raise at_line(number, _("This line stands above the first name, which begins with >."))
            records[-1][1].append(_piece(number, line.split()))
    return records


def _blocks(numbered: Iterable[tuple[int, str]], kind: str) -> Records:
    """A row goes on under its name in each block. Rows with no names are whole."""
    named: dict[str, list[str]] = {}
    nameless: Records = []
    block: set[str] = set()
    ended = False
    for number, line in numbered:
        words = line.split()
        if not words or _CONSERVATION.fullmatch(line) or (not named and _CLUSTAL.match(line)):
            block.clear()
        elif words[0] == "//":
            ended = True
        elif words[0][0] == "#":
            continue
        elif ended:
            raise at_line(number, _("A second alignment begins here. Keep one in the file."))
        elif not kind and (len(words) == 1 or all(len(word) == 1 and not word.isdigit() for word in words)):
            nameless.append(("", [_piece(number, words)]))
        elif words[0] in block:
            raise at_line(number, _("“{name}” has two rows in one block.").format(name=shorten(words[0])))
        else:
            block.add(words[0])
            # Clustal may end a line with the number of letters so far.
            named.setdefault(words[0], []).append(_piece(number, words[1 : -1 if words[-1].isdigit() else None]))
        if named and nameless:
            raise at_line(number, _("Some rows have a name and some have none."))
    return nameless or list(named.items())


def _padded(rows: list[str]) -> list[str]:
    """A3M, and A2M as HMMER writes it, leave out the dots among their lower-case inserts."""
    if len(set(map(len, rows))) < 2:
        return rows
    limits.ALIGNMENT_CELLS.check(sum(map(len, rows)))
    parts = [re.split("([A-Z-])", row) for row in rows]
    if len(set(map(len, parts))) > 1 or len(parts[0]) == 1:
        return rows
    widths = [max(map(len, column)) for column in zip(*parts, strict=True)]
    limits.ALIGNMENT_CELLS.check(sum(widths) * len(rows))
    return ["".join(map(str.ljust, each, widths, "." * len(widths))) for each in parts]
