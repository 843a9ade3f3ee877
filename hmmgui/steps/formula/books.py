"""The symbols that each textbook uses, as templates for `formula.symbolic`.

$t is the time, $i and $j are states, $o is an observation; $first, $next and $last are times too.
"""

import re
from dataclasses import dataclass, replace

from hmmgui.i18n import N_

_TIME_IN_PROSE = re.compile(r"(?<![A-Za-z])t(?= = [-\d{])")


@dataclass(frozen=True)
class Book:
    title: str
    alpha: str = "α_{$t}($i)"
    beta: str = "β_{$t}($i)"
    delta: str = "δ_{$t}($i)"
    pointer: str = "ψ_{$t}($i)"
    gamma: str = "γ_{$t}($i)"
    xi: str = "ξ_{$t}($i, $j)"
    start: str = "π_{$i}"
    move: str = "a_{$i$j}"
    stop: str = "a_{$i,F}"
    emission: str = "b_{$i}($o)"
    observation: str = "o_{$t}"
    state: str = "q_{$t}"
    total: str = "P(O)"
    joint: str = "P(Q, O)"
    prior: str = "P(Q)"
    likelihood: str = "P(O | Q)"
    posterior: str = "P(Q | O)"
    best: str = "P*"
    filtered: str = "P(q_{$t} = $i | o_{$first:$t})"
    predicted: str = "P(q_{$t} = $i | o_{$first:$seen})"
    last_move: bool = False  # A state emits as it is left, so the trellis has one more column.
    t: str = "t"
    states: tuple[str, str, str] = ("i", "j", "k")  # What $i, $j and $h are called; $k and $m are symbols.
    symbols: tuple[str, str] = ("k", "m")

    def lettered(self, prose: str) -> str:
        """With this book's letter in “at t = 3”."""
        return _TIME_IN_PROSE.sub(self.t, prose)


BOOKS = {
    "rabiner": Book(
        N_("Rabiner (α, β, δ, ψ)"),
        total="P(O | λ)",
        joint="P(O, Q | λ)",
        prior="P(Q | λ)",
        likelihood="P(O | Q, λ)",
        posterior="P(Q | O, λ)",
    ),
    "li": Book(
        N_("Li Hang (α, β, δ, Ψ; the path is I)"),
        pointer="Ψ_{$t}($i)",
        state="i_{$t}",
        total="P(O | λ)",
        joint="P(O, I | λ)",
        prior="P(I | λ)",
        likelihood="P(O | I, λ)",
        posterior="P(I | O, λ)",
        filtered="P(i_{$t} = q_{$i} | o_{$first:$t})",
        predicted="P(i_{$t} = q_{$i} | o_{$first:$seen})",
    ),
    "durbin": Book(
        N_("Durbin et al. (f, b, v)"),
        alpha="f_{$i}($t)",
        beta="b_{$i}($t)",
        delta="v_{$i}($t)",
        pointer="ptr_{$t}($i)",
        gamma="P(π_{$t} = $i | x)",
        xi="P(π_{$t} = $i, π_{$next} = $j | x)",
        start="a_{0$i}",
        stop="a_{$i0}",
        emission="e_{$i}($o)",
        observation="x_{$t}",
        state="π_{$t}",
        total="P(x)",
        joint="P(x, π)",
        prior="P(π)",
        likelihood="P(x | π)",
        posterior="P(π | x)",
        best="P(x, π*)",
        filtered="P(π_{$t} = $i | x_{$first…$t})",
        predicted="P(π_{$t} = $i | x_{$first…$seen})",
        t="i",
        states=("k", "l", "l′"),
        symbols=("b", "b′"),
    ),
    "jurafsky": Book(
        N_("Jurafsky and Martin (α, β, v, bt)"),
        delta="v_{$t}($i)",
        pointer="bt_{$t}($i)",
        total="P(O | λ)",
        joint="P(O, Q)",
    ),
    # The book's α, β and δ are in WITH_LAST_MOVE. Pages without that move use other quantities, so spell them out.
    "manning": Book(
        N_("Manning and Schütze (a last move, to T + 1)"),
        alpha="P(o_{$first:$t}, X_{$t} = $i)",
        beta="P(o_{$next:$last} | X_{$t} = $i)",
        delta="P*(o_{$first:$t}, X_{$t} = $i)",
        pointer="ψ_{$i}($t)",
        gamma="γ_{$i}($t)",
        xi="p_{$t}($i, $j)",
        state="X_{$t}",
        total="P(O | μ)",
        joint="P(O, X | μ)",
        prior="P(X | μ)",
        likelihood="P(O | X, μ)",
        posterior="P(X | O, μ)",
        filtered="P(X_{$t} = $i | o_{$first:$t})",
        predicted="P(X_{$t} = $i | o_{$first:$seen})",
        last_move=True,
    ),
    "russell": Book(
        N_("Russell and Norvig (f, b, m)"),
        alpha="ℓ_{$first:$t}($i)",
        beta="b_{$next:$last}($i)",
        delta="m_{$first:$t}($i)",
        pointer="prev_{$t}($i)",
        gamma="P(X_{$t} = $i | e_{$first:$last})",
        xi="P(X_{$t} = $i, X_{$next} = $j | e_{$first:$last})",
        start="P(X_{$first} = $i)",
        move="T_{$i$j}",
        stop="T_{$i,F}",
        emission="P($o | $i)",
        observation="e_{$t}",
        state="x_{$t}",
        total="P(e_{$first:$last})",
        joint="P(x_{$first:$last}, e_{$first:$last})",
        prior="P(x_{$first:$last})",
        likelihood="P(e_{$first:$last} | x_{$first:$last})",
        posterior="P(x_{$first:$last} | e_{$first:$last})",
        filtered="f_{$first:$t}($i)",
        predicted="P(X_{$t} = $i | e_{$first:$seen})",
    ),
}
WITH_LAST_MOVE = replace(BOOKS["manning"], alpha="α_{$i}($t)", beta="β_{$i}($t)", delta="δ_{$i}($t)")
