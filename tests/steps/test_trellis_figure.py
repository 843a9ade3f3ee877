from dataclasses import replace

import numpy as np
import pytest

from hmmgui.figures.drawing import Box, Curve, Polyline, Raster, Text
from hmmgui.figures.palette import LIGHT, channels
from hmmgui.figures.profile import kind_colour
from hmmgui.figures.trellis import Layout, Overlay, PathLine, Scene, Viewport, draw, trellis_drawing
from hmmgui.figures.trellis.summary import PrefixSums, Summary
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.traces import TRACES, build_trace


def texts(drawing):
    return ["".join(run.text for run in shape.runs) for shape in drawing.shapes if isinstance(shape, Text)]


def cells(drawing):
    return {shape.target for shape in drawing.shapes if isinstance(shape, Box) and shape.target}


def test_only_what_has_been_worked_out_is_written(trip):
    shown = texts(trellis_drawing(build_trace("viterbi", trip), 7, LIGHT))
    assert {"0.3", "0.03584", "× 0.6 = 0.0448"} <= set(shown)
    assert "0.00672" not in shown


def test_a_classroom_trellis_is_whole_and_a_long_one_shows_its_step(example):
    assert len(cells(trellis_drawing(build_trace("forward", example("ice-cream")), 0, LIGHT))) == 66
    part = cells(trellis_drawing(build_trace("forward", example("dishonest-casino")), 401, LIGHT, 900, 280))
    assert {Place(199, 0), Place(200, 1)} <= part
    assert len(part) < 20


@pytest.mark.parametrize("key", TRACES)
@pytest.mark.parametrize("size", [(900, 280), (300, 90)])
def test_every_step_stays_inside_the_picture_at_every_zoom(trip, key, size):
    trace = build_trace(key, replace(trip, start_before=True), 1, Notation("scaled"))
    for index in range(0, len(trace), 1 + len(trace) // 12):
        for count in (None, 9, 99):
            drawing = trellis_drawing(trace, index, LIGHT, *size, viewport=Viewport(count=count))
            boxes = [shape for shape in drawing.shapes if isinstance(shape, Box | Raster)]
            assert boxes
            assert all(box.left >= 0 and box.left + box.width <= size[0] and box.height > 0 for box in boxes)


def test_the_heat_map_shows_the_posterior_under_the_best_path(example):
    trace = build_trace("forward", example("dishonest-casino"))
    drawing = trellis_drawing(trace, 0, LIGHT, 900, 280, viewport=Viewport(count=300))
    heat = next(shape for shape in drawing.shapes if isinstance(shape, Raster))
    assert np.corrcoef(heat.pixels[1, :, 0], trace.solution.posterior[:, 1])[0, 1] < -0.999
    line = next(shape for shape in drawing.shapes if isinstance(shape, Polyline))
    assert len(line.points) == 2 * (np.count_nonzero(np.diff(trace.solution.best.path)) + 1)


def test_a_stretch_is_averaged_and_not_sampled():
    shares = np.zeros((100_000, 1))
    shares[70_003] = 1
    means = PrefixSums(len(shares), 1, shares.__getitem__).means(range(100_000), 10)
    assert means[:, 0] == pytest.approx([0] * 7 + [1e-4, 0, 0])


def test_overlays(trip):
    overlay = Overlay([PathLine([0, 2, -1], "#123456")], {Place(1, 1): "#654321"})
    shapes = trellis_drawing(build_trace("viterbi", trip), 0, LIGHT, overlay=overlay).shapes
    assert sum(isinstance(shape, Curve) and shape.stroke == "#123456" for shape in shapes) == 1
    assert sum(isinstance(shape, Box) and shape.stroke == "#654321" for shape in shapes) == 1


@pytest.mark.parametrize(("key", "index"), [("viterbi", 7), ("filtering", 7), ("filtering", 10), ("forecast", 5)])
def test_a_concealed_cell_is_a_question_mark(trip, key, index):
    trace = build_trace(key, trip)
    board, step = trace.board(index), trace[index]
    drawing = draw(Scene(board, step.concealed().marks), Layout(board, Viewport(), 900, 280), LIGHT)
    assert "?" in "".join(texts(drawing))
    assert not any(step.answer.text[:6] in text for text in [*texts(drawing), *(shape.tip for shape in drawing.shapes)])


def test_an_exercise_of_four_observations_is_whole_in_a_small_window(trip):
    four = replace(trip, sequences=(trip.series(["shopping"] * 4),))
    for key in ("forward", "backward", "viterbi"):
        assert Layout(build_trace(key, four).board(0), Viewport(), 640, 160).complete


def test_a_profiles_ribbon_has_the_colours_of_its_states(example):
    trace = build_trace("viterbi", example("globin-profile"))
    drawing = trellis_drawing(trace, -1, LIGHT, 900, 280, viewport=Viewport(count=99))
    ribbon = next(shape for shape in drawing.shapes if isinstance(shape, Raster) and shape.tip == "best path")
    wanted = [channels(kind_colour(state, LIGHT)) for state in trace.solution.best_path.emitting]
    assert np.array_equal(ribbon.pixels[0], wanted)


def test_rows_that_merge_states_take_the_colour_of_none_of_them(example):
    summary = Summary(build_trace("viterbi", example("globin-profile")).solution)
    pixels = summary.heat(range(10), 10, 8, LIGHT).astype(int)
    assert pixels.min() < 100 and np.ptp(pixels, axis=2).max() <= np.ptp(channels(LIGHT.ink))
