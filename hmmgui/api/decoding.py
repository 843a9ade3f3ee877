"""A best path that remembers what it is the path of."""

from typing import Self

from hmmgui.api.arguments import Model
from hmmgui.core import ViterbiResult
from hmmgui.core.arrays import Values
from hmmgui.displayed import Displayed


class Decoding(ViterbiResult, Displayed):
    """It still unpacks as `path, log_probability`."""

    model: Model
    given: Values  # The observations as they were passed, and as the core took them.
    observations: Values

    @classmethod
    def of(cls, result: ViterbiResult, model: Model, given: Values, observations: Values) -> Self:
        decoding = cls(*result)
        decoding.model, decoding.given, decoding.observations = model, given, observations
        return decoding

    def __reduce__(self) -> tuple[type[ViterbiResult], tuple[object, ...]]:
        """Pickled or copied, it leaves the model and the data behind."""
        return ViterbiResult, tuple(self)
