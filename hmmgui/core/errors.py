"""The refusal to answer for a sequence of probability zero."""

from hmmgui.errors import InputError
from hmmgui.i18n import _


class ImpossibleSequence(InputError):
    """No path explains sequence number `sequence` up to step `time`, both counted from 0.

    `time` is the sequence's length if every observation can be explained but the model cannot stop there.
    """

    def __init__(self, message: str, time: int = 0, sequence: int = 0) -> None:
        super().__init__(message)
        self.time = time
        self.sequence = sequence


def impossible(time: int, length: int, sequence: int = 0, n_sequences: int = 1) -> ImpossibleSequence:
    if time == length:
        message = _("The sequence is impossible under this model: no path can stop after step {time}.")
    else:
        message = _("The sequence is impossible under this model: no path explains the observation at step {time}.")
    message = message.format(time=min(time + 1, length))
    return ImpossibleSequence(in_sequence(message, sequence, n_sequences), time, sequence)


def in_sequence(message: str, sequence: int, n_sequences: int) -> str:
    if n_sequences == 1:
        return message
    return _("Sequence {number}: {message}").format(number=sequence + 1, message=message)
