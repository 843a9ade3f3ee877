"""Finding a model for data: training, searching, counting, judging, and the lab."""

from hmmgui.learning.counting import starting_scenario
from hmmgui.learning.diagnosis import Diagnosis
from hmmgui.learning.evaluation import Evaluation, evaluate
from hmmgui.learning.fitting import Fit, fit
from hmmgui.learning.lab import LabResult, LabSettings, run_lab

__all__ = [
    "Diagnosis",
    "Evaluation",
    "Fit",
    "LabResult",
    "LabSettings",
    "evaluate",
    "fit",
    "run_lab",
    "starting_scenario",
]
