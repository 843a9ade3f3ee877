"""A multiple alignment, and the choices by which a profile is counted from it."""

import math
import re
from dataclasses import dataclass

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import MISSING
from hmmgui.core.arrays import Array
from hmmgui.core.profile import GAP, ProfileCounts, match_columns
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.numerals import shorten

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
UNCERTAIN_BASES = "NXRYSWKMBDHV?"
UNCERTAIN_ACIDS = "XBZJ?"


@dataclass(frozen=True)
class Alignment:
    """Rows of capital letters and dashes. Raises InputError for anything else."""

    names: tuple[str, ...]
    rows: tuple[str, ...]
    letters: str  # The alphabet.
    threshold: float = 0.5
    pseudocount: float = 1
    to_shares: bool = False  # The pseudocount is added after a first division, as in Compeau and Pevzner's book.

    def __post_init__(self) -> None:
        if not self.rows or not self.rows[0] or len(self.names) != len(self.rows):
            raise InputError(_("An alignment needs at least one row of letters, and a name for each."))
        limits.ALIGNMENT_COLUMNS.check(self.width)
        limits.ALIGNMENT_CELLS.check(self.width * len(self.rows))
        if not 0 < self.threshold <= 1:
            raise InputError(_("The threshold is a share of gaps: above 0, and at most 1."))
        if not (math.isfinite(self.pseudocount) and 0 <= self.pseudocount <= 1e9):
            raise InputError(_("The pseudocount must be a number from 0 to 1,000,000,000."))
        if not re.fullmatch("[A-Z]+", self.letters) or len(set(self.letters)) < len(self.letters):
            raise InputError(_("The alphabet must be different letters from A to Z."))
        uncertain = UNCERTAIN_ACIDS if set(self.letters) >= set(AMINO_ACIDS) else "X?"
        uncertain = UNCERTAIN_BASES if set(self.letters) in (set("ACGT"), set("ACGU")) else uncertain
        stray = re.compile(f"[^{self.letters}{uncertain}-]")
        for name, row in zip(self.names, self.rows, strict=True):
            if len(row) != self.width:
                text = _("“{name}” has {count} columns, and “{first}” has {width}. Aligned rows are equally long.")
                first = shorten(self.names[0])
                raise InputError(text.format(name=shorten(name), count=len(row), first=first, width=self.width))
            if found := stray.search(row):
                text = _("“{name}” has “{letter}” in column {column}, and the alphabet is {letters}.")
                words = {"letter": found[0], "column": found.end(), "letters": self.letters}
                raise InputError(text.format(name=shorten(name), **words))

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def codes(self) -> Array:
        table = np.full(128, MISSING, np.int8)
        table[list(self.letters.encode())], table[ord("-")] = np.arange(len(self.letters)), GAP
        return table[np.frombuffer("".join(self.rows).encode(), np.uint8)].reshape(len(self.rows), -1)

    @cached_property
    def composition(self) -> dict[str, int]:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.letters))
        return dict(zip(self.letters, counts.tolist(), strict=True))

    @cached_property
    def counts(self) -> ProfileCounts:
        matches = match_columns(self.codes, self.threshold)
        if not matches.any():
            text = _("No column has a share of gaps below {threshold:g}, so none is a match. Raise the threshold.")
            raise InputError(text.format(threshold=self.threshold))
        limits.MATCH_COLUMNS.check(int(matches.sum()))
        return ProfileCounts(self.codes, matches, len(self.letters))


def likely_letters(rows: tuple[str, ...]) -> str:
    """The four bases, the amino acids, or for an exercise in A to F the letters up to its last."""
    text = "".join(rows).replace("-", "")
    present = set(text)
    bases = "ACGU" if "U" in present and "T" not in present else "ACGT"
    if present <= set("ABCDEF") and not present <= set("AC"):
        return "ABCDEF"[: "ABCDEF".index(max(present)) + 1]
    if present <= set(bases + UNCERTAIN_BASES) and sum(map(text.count, bases + "N")) >= 0.75 * len(text):
        return bases
    return AMINO_ACIDS + "".join(letter for letter in "OU" if letter in present)
