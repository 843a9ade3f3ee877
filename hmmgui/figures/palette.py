"""The colours of both themes. All are opaque #rrggbb, so that every output format can show them."""

from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Palette:
    ink: str
    muted: str  # Secondary text.
    line: str  # Arrows that are not highlighted.
    faint: str  # Borders, and arrows in the background.
    field: str  # Behind text that can be typed in.
    paper: str  # Cards.
    ground: str  # Between cards.
    shade: str  # A table cell of probability 1.
    accent: str  # What the current step touches, and nothing else.
    good: str
    bad: str
    states: tuple[str, ...]

    def state(self, index: int) -> str:
        return self.states[index % len(self.states)]

    def tint(self, colour: str, strength: float) -> str:
        """From the paper's colour at 0 to the colour itself at 1."""
        return mix(self.paper, colour, round(min(1.0, max(0.0, strength)), 2))


def channels(colour: str) -> tuple[int, int, int]:
    return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:7], 16)


@lru_cache(4096)
def mix(first: str, second: str, share: float) -> str:
    return "#" + "".join(
        f"{round(a + (b - a) * share):02x}" for a, b in zip(channels(first), channels(second), strict=True)
    )


# The first states' colours follow Okabe and Ito's set, darkened for text; their vermilion is kept for the accent.
LIGHT = Palette(
    ink="#1f2430", muted="#646b7a", line="#a5adbb", faint="#dde1e7", field="#f7f8fa", paper="#ffffff",
    ground="#eef0f3", shade="#b3c0da", accent="#d55e00", good="#00805d", bad="#c0262d",
    states=("#0072b2", "#009068", "#b0508c", "#9a7b00", "#5b4bb7", "#2b93bd", "#7a5230", "#55606e",
            "#8c1d40", "#4f7f12", "#1f3f8f", "#a23bc4", "#00666e", "#d1477a", "#5f5a16", "#7b6f9e",
            "#20502c", "#a46874", "#741474", "#0874e0", "#688068", "#68385c", "#8c3808", "#bc5c50"),
)  # fmt: skip
DARK = Palette(
    ink="#e8eaee", muted="#a2a9b6", line="#707989", faint="#3a414d", field="#2a2f39", paper="#21252d",
    ground="#16191f", shade="#4a5c84", accent="#ff9147", good="#4fd1a5", bad="#ff7b80",
    states=("#56b4e9", "#3ccfa0", "#e590c2", "#e0c94a", "#a99cf5", "#7fd8e6", "#cfa67e", "#b0bac8",
            "#f08fa0", "#a3d65c", "#7f9cff", "#d590f5", "#38aeb3", "#ffc4dc", "#b0ab62", "#d5cff0",
            "#08b050", "#f85cbc", "#b0e0bc", "#c88c08", "#74b068", "#2cf8a4", "#98a48c", "#f8bc68"),
)  # fmt: skip
