"""A sequence logo. Its letters are strokes, since no renderer here stretches text."""

from collections.abc import Iterator

import numpy as np

from hmmgui.figures.drawing import Box, Polyline, Shape
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import format_share

# Each stroke is points on a grid from 0 to 8, as the digits of x and of y.
_RING = "30 50 71 83 85 77 58 38 17 05 03 11 30"
_STROKES = {
    "A": "08 40 88,25 65", "B": "04 54 73 71 50 00 08 68 87 85 54", "C": "82 71 50 30 11 03 05 17 38 58 77 86",
    "D": "00 40 71 83 85 77 48 08 00", "E": "80 00 08 88,04 64", "F": "80 00 08,04 64",
    "G": "82 71 50 30 11 03 05 17 38 58 87 84 54", "H": "00 08,80 88,04 84", "I": "20 60,40 48,28 68",
    "J": "70 76 67 48 28 06", "K": "00 08,80 05,33 88", "L": "00 08 88", "M": "08 00 46 80 88", "N": "08 00 88 80",
    "O": _RING, "P": "08 00 60 81 83 64 04", "Q": _RING + ",56 88", "R": "08 00 60 81 83 64 04,44 88",
    "S": "81 60 20 01 03 24 64 85 87 68 28 07", "T": "00 80,40 48", "U": "00 05 17 38 58 77 85 80", "V": "00 48 80",
    "W": "00 28 42 68 80", "X": "00 88,80 08", "Y": "00 44 80,44 48", "Z": "00 80 08 88",
}  # fmt: skip
_BASE_COLOURS = {"A": 1, "C": 0, "G": 3, "T": 2, "U": 2}
_ACID_COLOURS = {letter: n for n, kind in enumerate(["KRH", "GSTYC", "DE", "FW", "NQ"]) for letter in kind}
_LEAST_HEIGHT = 3.5


class Logo:
    """A stack is as tall as its match state's information, and holds the letters that have more than an even share."""

    def __init__(self, scenario: Scenario) -> None:
        self._symbols, self._states = scenario.symbols, scenario.states
        self._emitted, even = (
            np.nan_to_num(scenario.grids["emission"].values[1::3]).clip(0, 1),
            1 / len(scenario.symbols),
        )
        self.bits = (self._emitted * np.log2(np.maximum(self._emitted, 1e-300) / even)).sum(axis=1).clip(0)
        above = np.where(self._emitted > even, self._emitted, 0)
        tallest = max(float(self.bits.max()), 1e-9)
        self._heights = above / np.maximum(above.sum(axis=1), 1e-300)[:, None] * self.bits[:, None] / tallest

    def stack(self, column: int, room: Box, palette: Palette) -> Iterator[Shape]:
        heights, bottom = self._heights[column - 1] * room.height, room.top + room.height
        colours = _BASE_COLOURS if len(self._symbols) <= 4 else _ACID_COLOURS
        for symbol in np.argsort(heights, kind="stable").tolist():
            letter, height = self._symbols[symbol].upper(), float(heights[symbol])
            if height >= _LEAST_HEIGHT:
                weight = min(0.16 * height, 0.13 * room.width)
                across, down = (room.width - weight) / 8, (height - weight - 1) / 8
                for stroke in _STROKES[letter].split(","):
                    left, top = room.left + weight / 2, bottom - height + weight / 2
                    points = [(left + int(x) * across, top + int(y) * down) for x, y in map(tuple, stroke.split())]
                    yield Polyline(points, palette.state(colours.get(letter, 7)), weight)
            bottom -= height
        emitted = self._emitted[column - 1]
        order = np.argsort(-emitted, kind="stable")[:4]
        likeliest = ", ".join(f"{self._symbols[v]} {format_share(emitted[v], 2, 'f')}" for v in order)
        tip = _("{state} emits {letters}. The stack’s height is its information, {bits:.2f} bits.")
        tip = tip.format(state=self._states[3 * column - 2], letters=likeliest, bits=self.bits[column - 1])
        yield Box(room.left, room.top, room.width, room.height, tip=tip)
