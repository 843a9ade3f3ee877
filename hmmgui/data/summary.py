"""What was read: in one line, or value by value."""

from typing import Any

from numpy.typing import NDArray

from hmmgui.data.dataset import Dataset
from hmmgui.i18n import _, ngettext
from hmmgui.scenario.series import by_step, decoded_columns
from hmmgui.text.numerals import shorten


def observed(dataset: Dataset, observations: NDArray[Any]) -> list[Any]:
    """Names or numbers, with None for the missing. Several variables make a list at each step."""
    return by_step(decoded_columns(observations, dataset.alphabets))


def summary(dataset: Dataset) -> str:
    lengths = [len(series) for series in dataset.sequences] or [0]
    count, least, most = len(dataset.sequences), min(lengths), max(lengths)
    if least == most:
        steps = ngettext("{count:,} step", "{count:,} steps", most).format(count=most)
    else:
        steps = _("{least:,} to {most:,} steps").format(least=least, most=most)
    size = ngettext("{count:,} sequence of {steps}", "{count:,} sequences of {steps}", count)
    parts = [size.format(count=count, steps=steps)]
    if symbols := len(dataset.symbols or ()):
        parts.append(ngettext("{count:,} symbol", "{count:,} symbols", symbols).format(count=symbols))
    if missing := dataset.missing:
        parts.append(_("{count:,} missing").format(count=missing))
    names = shorten(", ".join(f"“{variable.name}”" for variable in dataset.variables if variable.name), 120)
    text = _("Read {names}: {details}.") if names else _("Read {details}.")
    return text.format(names=names, details=_("; ").join([_(", ").join(parts), *dataset.notes]))
