"""A profile's counts and probabilities as tables."""

from typing import Literal

from hmmgui.core.arrays import Floats
from hmmgui.core.profile import DELETE, column_and_kind, shares, successors
from hmmgui.i18n import _
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import profile_states
from hmmgui.table import Entry, Table

Stage = Literal["counts", "pseudocounts", "probabilities"]


def summary(alignment: Alignment) -> str:
    text = _(
        "Rows: {rows:,}. Columns: {columns:,}. Match columns: {matches:,}. States: {states:,}. Alphabet: {letters}."
    )
    counts = alignment.counts
    sizes = {"rows": len(alignment.rows), "columns": alignment.width, "matches": counts.length}
    return text.format(**sizes, states=counts.n_states, letters=alignment.letters)


def numbers(alignment: Alignment, stage: Stage) -> tuple[Floats, Floats]:
    """The moves and the emissions."""
    counts = alignment.counts
    if stage == "counts":
        return counts.moves, counts.emissions
    moves, emissions = counts.weights(alignment.pseudocount, to_shares=alignment.to_shares)
    return (moves, emissions) if stage == "pseudocounts" else (shares(moves), shares(emissions))


def emits(state: int) -> bool:
    return state >= 0 and column_and_kind(state)[1] != DELETE


def row_table(alignment: Alignment, stage: Stage) -> Table:
    """A row for the beginning and for each state. In the last column's rows, → M is the end."""
    (moves, emissions), states = numbers(alignment, stage), profile_states(alignment.counts.length)

    def row(number: int) -> list[Entry]:
        state = number - 1
        leaving = [*moves[state, successors(state, len(states))].tolist(), None][:3]
        emitted = emissions[state].tolist() if emits(state) else [None] * len(alignment.letters)
        return [states[state] if number else _("Begin"), *leaving, *emitted]

    titles = {"counts": _("Counts"), "pseudocounts": _("With pseudocounts"), "probabilities": _("Probabilities")}
    title = _("{title} (→ M from the last column is the end)").format(title=titles[stage])
    return Table(title, [_("State"), "→ I", "→ M", "→ D", *alignment.letters], len(states) + 1, row)


def matrices(alignment: Alignment) -> list[Table]:
    """The transitions and the emissions in full, from S to E, as exercises ask for them."""
    (moves, emissions), states = numbers(alignment, "probabilities"), profile_states(alignment.counts.length)
    names, n = ["S", *states, "E"], len(states)

    def leaving(number: int) -> list[Entry]:
        return [names[number], 0.0, *(moves[number - 1].tolist() if number <= n else [0.0] * (n + 1))]

    def emitted(number: int) -> list[Entry]:
        used = number <= n and emits(number - 1)
        return [names[number], *(emissions[number - 1].tolist() if used else [0.0] * len(alignment.letters))]

    return [
        Table(_("Transitions"), ["", *names], n + 2, leaving),
        Table(_("Emissions"), ["", *alignment.letters], n + 2, emitted),
    ]
