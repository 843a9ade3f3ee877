"""How the reader wants numbers and symbols written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    numbers: str = "probability"
    digits: int = 4
    book: str = "rabiner"
    first_time: int = 1
