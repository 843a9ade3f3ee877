"""Several models on the same sequences, from Python."""

from collections.abc import Iterable
from functools import reduce

from hmmgui.api.arguments import Model
from hmmgui.api.named import named_dataset
from hmmgui.core import HMM
from hmmgui.core.arrays import Values
from hmmgui.data import attach
from hmmgui.data.attaching import for_classifier, with_rival_symbols
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning import comparison
from hmmgui.learning.arrays import with_classes
from hmmgui.scenario import Scenario


def compare(
    models: Scenario | Iterable[Model], sequences: Values = None, classes: Iterable[object] | None = None
) -> comparison.Comparison:
    """`models` is a list, or a scenario with rivals. Without `sequences`, the first one's own are compared."""
    listed = [models] if isinstance(models, Scenario | HMM) else list(models)
    scenarios = [Scenario.of(each) if isinstance(each, HMM) else each for each in listed]
    if not scenarios or not (scenario := reduce(comparison.add_rival, scenarios)).models:
        raise InputError(_("At least two models are needed."))
    scenario = with_rival_symbols(scenario)
    dataset = with_classes(named_dataset(scenario, scenario if sequences is None else sequences), classes)
    if not dataset.length:
        raise InputError(_("There are no observations in it."))
    return comparison.compare(attach(scenario, for_classifier(scenario, dataset)))
