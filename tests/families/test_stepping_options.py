from dataclasses import replace

import numpy as np
import pytest

from hmmgui.figures.drawing import Text
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import Viewport, trellis_drawing
from hmmgui.scenario.examples import example
from hmmgui.scenario.typed.paths import typed_path
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import build_trace
from tests.steps.displayed import chains


def test_named_paths_particles_counting_and_a_last_move_work_for_every_family(sample):
    scenario = sample.scenario()
    path = np.arange(len(scenario.sequences[0])) % len(scenario.states)
    scenario = replace(scenario, sequences=(replace(scenario.sequences[0], states=path),))
    for key, options in [
        ("paths", Options(path=typed_path(path, scenario))),
        ("paths", Options(path=typed_path(path[:1], scenario))),
        ("filtering", Options(particles=3)),
        ("baum-welch", Options(labelled=True, pseudocount=1)),
        *((key, Options()) for key in ("forward", "backward", "viterbi", "posterior")),
    ]:
        trace = build_trace(key, scenario, 0, Notation(digits=12, book="manning"), options)
        for step in trace:
            for sides in chains(step) if step.answer else ():
                assert np.array(sides, float) == pytest.approx(np.array(sides[:1] * len(sides), float), abs=1e-9), step
        assert all(list(table) for table in trace.tables())


def test_a_narrow_column_shows_its_first_variable_rounded():
    trace = build_trace("forward", example("animal-track").load())
    shapes = trellis_drawing(trace, 0, LIGHT, 900, 300, viewport=Viewport(0, 24)).shapes
    texts = [shape.content for shape in shapes if isinstance(shape, Text)]
    assert "0.49" in texts and "…" not in texts
