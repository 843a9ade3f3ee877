"""What a step shows on the trellis."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from hmmgui.steps.formula.tree import Place


class Arrow(NamedTuple):
    """From `origin` at `time` to `target` one step later, or in the same column if the target is silent."""

    time: int
    origin: int
    target: int
    kind: Literal["used", "rival", "dead"] = "used"
    label: str = ""
    result: str = ""  # Follows the label after an equals sign, where there is room.


@dataclass(frozen=True)
class Marks:
    time: int | None = None  # The column to keep in view; its observation is lit.
    cell: Place | None = None  # The cell being worked out.
    lit: frozenset[Place] = frozenset()  # Cells that the formula reads.
    dead: frozenset[Place] = frozenset()  # Cells that are 0, and make the sequence impossible.
    arrows: tuple[Arrow, ...] = ()
    row: int | None = None  # The state to keep in view, where there is no cell.
    hidden: bool = False  # The cell shows a question mark, and no backpointer.
    value_known: bool = False  # A hidden cell shows its value after all.
    whole: bool = False  # The step is about the whole path, which is best seen at once.

    @property
    def time_used(self) -> int | None:
        """The time that the arrows lead into, which is one later than the step's own in the backward pass."""
        return self.arrows[0].time + 1 if self.arrows else self.time

    def concealed(self, chooses: bool) -> "Marks":
        """For practice. If the step `chooses` a state, its cell is not marked either, since that is the answer."""
        if chooses:
            return Marks(self.time, hidden=True)
        arrows = tuple(arrow._replace(kind="rival", result="") for arrow in self.arrows)
        return replace(self, arrows=arrows, lit=frozenset(), dead=frozenset(), hidden=True)
