"""The usual mistakes. No sentence gives the answer away."""

from enum import Enum
from typing import NamedTuple

from hmmgui.i18n import N_


class Mistake(Enum):
    SUM_FOR_MAXIMUM = N_("Sum in place of maximum: Viterbi keeps only the largest term.")
    MAXIMUM_FOR_SUM = N_("Maximum in place of sum: here all the terms are added up.")
    NO_EMISSION = N_("The emission is left out: weigh by the probability of the observation too.")
    EMISSION_OF_WRONG_STEP = N_("The emission is from the wrong step: check which observation belongs here.")
    EMISSION_OF_WRONG_STATE = N_("The emission is from the wrong state: take it from the one arrived at.")
    BY_COLUMN = N_("The transition matrix is read by column: a move goes from the row, to the column.")
    NO_START = N_("The start probability is forgotten.")
    NO_TRANSITION = N_("The transition probabilities are left out.")
    NO_END = N_("The end probability is forgotten: the sequence also has to stop.")
    NOT_NORMALISED = N_("The division by the total is forgotten.")
    FILTERED_FOR_SMOOTHED = N_("Only the past is used, as in filtering: smoothing also weighs what comes after.")
    LARGEST_CELL = N_("The largest cell is taken too soon: multiply each by its transition, and then compare.")
    LARGEST_TRANSITION = N_("The largest transition is taken too soon: multiply each by its cell, and then compare.")
    SILENT_FROM_WRONG_COLUMN = N_("A move into a silent state uses up no observation, so it stays within its column.")
    GREEDY = N_("Greedy backtracking: follow the backpointer, and not the largest cell of the column.")
    POINTER_OF_WRONG_STEP = N_("The backpointer is from the wrong column: use that of the path's next cell.")


class Slip(NamedTuple):
    """What a mistake would give: a value, by its natural log, or else a state."""

    mistake: Mistake
    log: float | None = None
    state: int | None = None
