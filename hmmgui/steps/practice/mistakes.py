"""The usual mistakes, each said as what the student seems to have done. No sentence gives the answer away."""

from enum import Enum
from typing import NamedTuple

from hmmgui.i18n import N_


class Mistake(Enum):
    SUM_FOR_MAXIMUM = N_("You added the terms up. Viterbi keeps only the largest.")
    MAXIMUM_FOR_SUM = N_("You kept only the largest term. Here all the terms are added up.")
    NO_EMISSION = N_("You left out the emission. Weigh by the probability of the observation too.")
    EMISSION_OF_WRONG_STEP = N_("You used the emission of another step. Check which observation belongs here.")
    EMISSION_OF_WRONG_STATE = N_("You used the emission of the state that is left. Take that of the one arrived at.")
    BY_COLUMN = N_("You read the transitions from column to row. A move goes from the row, to the column.")
    NO_START = N_("You left out the start probability.")
    NO_TRANSITION = N_("You left out the transition probabilities.")
    NO_END = N_("You left out the end probability. The sequence also has to stop.")
    SILENT_FROM_WRONG_COLUMN = N_(
        "You took the values from another column. A move into a silent state stays within its column."
    )
    NOT_NORMALISED = N_("You did not divide by the total.")
    FILTERED_FOR_SMOOTHED = N_("You used only the past, as filtering does. Smoothing also weighs what comes after.")
    LARGEST_CELL = N_("You chose the largest cell too soon. Multiply each by its transition, and then compare.")
    LARGEST_TRANSITION = N_("You chose the largest transition too soon. Multiply each by its cell, and then compare.")
    GREEDY = N_("You chose the largest cell of the column. Follow the backpointer instead.")
    POINTER_OF_WRONG_STEP = N_("You followed a backpointer of the wrong column. Use that of the path's next cell.")


class Slip(NamedTuple):
    """What a mistake would give: a value, by its natural log, or else a state."""

    mistake: Mistake
    log: float | None = None
    state: int | None = None
