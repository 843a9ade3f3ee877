"""The figures of decoded data, against what is known of the data and the model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hmmgui.core import HMM, sample_many
from hmmgui.core.emissions.likelihoods import Likelihoods
from hmmgui.data.segments import decode, decode_possible
from hmmgui.data.tracks import plane_track
from hmmgui.export.painting.pictures import plot_svg
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Bars, Image, Line
from hmmgui.figures.series.histogram import Histograms
from hmmgui.figures.series.pair import Scatter, ellipses, paired_variables
from hmmgui.figures.series.sequences import AllSequences
from hmmgui.figures.series.stack import Overview, Stretch
from hmmgui.figures.series.track import Track, rebuilt
from hmmgui.learning.likeness import likeness_order
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.file.reading import from_tree

STEP = {"variable": "step", "family": "gamma", "means": [1, 5], "variances": [0.25, 4], "zeros": [0.3, 0.1]}
TURN = {"variable": "turn", "family": "von-mises", "means": [3, 0], "concentrations": [1, 6]}
KIND = {"variable": "kind", "family": "categorical", "symbols": ["a", "b"], "probabilities": [[1, 0], [0, 1]]}
COVARIANCES = [[[1, 0.8], [0.8, 4]], [[9, -2], [-2, 1]]]
BOTH = {
    "family": "multivariate-gaussian",
    "variables": ["u", "v"],
    "means": [[0, 1], [6, 9]],
    "covariances": COVARIANCES,
}


def sampled(emission, length, count=1):
    model = {"states": ["rest", "go"], "start": [0.5, 0.5], "transition": [[0.95, 0.05], [0.05, 0.95]]}
    scenario = from_tree(model | {"emission": emission})
    drawn = sample_many(scenario.model, length, count, 1)
    return replace(scenario, sequences=tuple(Series(each.observations) for each in drawn))


def of_kind(plot, kind):
    return [item for item in plot.items if isinstance(item, kind)]


@pytest.mark.parametrize("length", [40, 700, 20_000])
def test_each_row_of_the_stack_has_each_states_extremes(length):
    (decoded,) = decode(sampled([STEP, KIND, BOTH], length))
    grid = Overview(decoded).whole.rows(LIGHT)
    assert grid.row_names == ["step", "kind", "u", "v", "posterior"]
    assert len({plot.x_range for plot in grid.plots}) == 1 and grid.plots[1].y_names == ["a", "b"]
    for variable in (0, 2, 3):
        for state in set(decoded.path):
            drawn = np.concatenate([line.y for line in grid.plots[variable].items if line.colour == LIGHT.state(state)])
            values = decoded.series.observations[decoded.path == state, variable]
            assert (np.nanmin(drawn), np.nanmax(drawn)) == (values.min(), values.max())


def test_reduced_symbols_keep_their_states_colours():
    (decoded,) = decode(sampled([STEP, KIND], 20_000))
    (image,) = Overview(decoded).whole.rows(LIGHT).plots[1].items
    for state, level in enumerate(image.cells):
        assert LIGHT.state(state) in {image.colours[cell] for cell in level}
        assert LIGHT.state(1 - state) not in {image.colours[cell] for cell in level}


def test_posteriors_tile_an_uneven_time_axis():
    scenario = sampled([STEP, TURN], 4)
    series = replace(scenario.sequences[0], times=np.array([0.0, 1, 5, 6]))
    plot = Stretch(Overview(decode(replace(scenario, sequences=(series,)))[0]), 0, 4).posteriors(LIGHT)
    sides = {(x - w / 2, x + w / 2) for bars in of_kind(plot, Bars) for x, w in zip(bars.x, bars.width, strict=True)}
    assert sides == {(-1, 0.5), (0.5, 3), (3, 5.5), (5.5, 7)}


def test_zeros_are_counted_apart_from_the_density():
    decoded = decode(sampled([STEP, TURN], 2000, 3))
    steps = np.concatenate([each.series.observations[:, 0] for each in decoded])
    plot = Histograms(decoded).grid(LIGHT).plots[0]
    (above, zeros), lines = of_kind(plot, Bars), of_kind(plot, Line)
    assert (above.heights.sum(), zeros.heights) == ((steps > 0).sum(), [(steps == 0).sum()])
    assert sum(line.y[0] for line in lines if line.dots) == pytest.approx(zeros.heights[0], rel=0.06)
    area = sum(np.trapezoid(line.y, line.x) for line in lines if line.weight) / (above.x[1] - above.x[0])
    assert area == pytest.approx(above.heights.sum(), rel=0.03)


def test_a_roses_curves_have_the_area_of_its_wedges():
    _circle, wedges, *curves = of_kind(Histograms(decode(sampled([STEP, TURN], 3000))).grid(LIGHT).plots[1], Line)

    def area(line):
        return np.sum(line.x[:-1] * line.y[1:] - line.x[1:] * line.y[:-1]) / 2

    assert sum(map(area, curves)) == pytest.approx(area(wedges), rel=0.01)
    assert curves[0].x.mean() < 0 < curves[1].x.mean()


def test_a_joint_familys_curve_is_the_variables_marginal():
    (decoded,) = decode(sampled([KIND, BOTH], 500))
    bars, _rest, go = Histograms([decoded]).grid(LIGHT).plots[1].items
    assert go.y == pytest.approx(stats.norm.pdf(go.x, 6, 3) * decoded.posterior[:, 1].sum() * np.diff(bars.x)[0])


def test_an_ellipse_lies_two_deviations_from_its_mean():
    emission = sampled([STEP, BOTH], 5).model.emitter
    for points, mean, covariance in zip(ellipses(emission, 2, 1), BOTH["means"], COVARIANCES, strict=True):
        away = points[:, ::-1] - mean
        assert np.einsum("pi,ij,pj->p", away, np.linalg.inv(covariance), away) == pytest.approx(4)
    assert emission.correlations(0, 1).tolist() == [0, 0]


def test_a_mixtures_correlation_is_that_of_its_draws():
    component = {key: value for key, value in BOTH.items() if key != "variables"}
    components = [component, component | {"means": [[-4, 5], [9, 15]]}]
    tree = {"family": "mixture", "variables": ["u", "v"], "weights": [[0.3, 0.7], [0.5, 0.5]], "components": components}
    emission = sampled(tree, 1).model.emitter
    drawn = [emission.draw(np.full(50_000, state), np.random.default_rng(0)) for state in (0, 1)]
    assert emission.correlations(0, 1) == pytest.approx([np.corrcoef(each.T)[0, 1] for each in drawn], abs=0.015)


def test_given_likelihoods_get_no_curves_or_ellipses():
    scenario = Scenario.of(HMM([1, 0], [[0.5, 0.5]] * 2, Likelihoods(2)))
    scenario = replace(scenario, sequences=(Series(np.array([[0.5, 0], [2, 3]])),))
    assert not paired_variables(scenario)
    assert not any(of_kind(plot, Line) for plot in Histograms(decode(scenario)).grid(LIGHT).plots)


def test_a_sampled_scatter_keeps_each_step_with_its_state():
    scatter = Scatter.of(decode(sampled([KIND, BOTH], 2500, 2)))
    rest, go, *_ellipses = scatter.plot(LIGHT, 1, 2).items
    assert len(rest.x) + len(go.x) == 3000 and "3,000 of 5,000" in scatter.caption
    assert (rest.y.mean(), go.y.mean()) == pytest.approx((1, 9), abs=0.2)


def test_a_rebuilt_track_is_the_true_one_turned():
    positions = np.random.default_rng(0).normal(size=(30, 2)).cumsum(axis=0)
    true = (positions - positions[0]) @ [1, 1j]
    assert rebuilt(*plane_track(positions).T)[:30] == pytest.approx(true * abs(true[1]) / true[1])


def test_a_map_says_whether_its_positions_are_recorded():
    scenario = sampled([STEP, TURN], 3)
    assert Track(decode(scenario)[0]).picture(LIGHT).note.startswith("Rebuilt from “step” and “turn”")
    positions = np.array([[10.0, 20], [13, 24], [13, 25]])
    track = Track(decode(replace(scenario, sequences=(Series(plane_track(positions), coordinates=positions),)))[0])
    assert track.caption == "The recorded positions."
    assert (track.plot(LIGHT).x_range, track.plot(LIGHT).y_range) == ((10, 13), (20, 25))


def test_like_paths_become_neighbours():
    random = np.random.default_rng(0)
    kinds = random.integers(5, size=600)
    paths = random.integers(4, size=(5, 70))[kinds]
    paths = np.where(random.random(paths.shape) < 0.05, random.integers(4, size=paths.shape), paths)
    order = likeness_order(paths)
    assert sorted(order) == list(range(600)) and np.count_nonzero(np.diff(kinds[order])) <= 6


def test_all_sequences_have_their_rows_and_shares():
    scenario = sampled(KIND, 1)
    scenario = replace(scenario, sequences=tuple(scenario.series(list(text)) for text in ("aab", "b", "", "abbb")))
    shown = AllSequences(decode_possible(scenario))
    assert shown.title == "3 of 4 sequences"
    assert shown.shares[0] == pytest.approx([2 / 3, 1 / 2, 0, 0])
    (image,) = of_kind(shown.plot(LIGHT).plots[0], Image)
    letters = {LIGHT.state(0): "a", LIGHT.state(1): "b", LIGHT.paper: ""}
    rows = {shown.index_at(y): "".join(letters[image.colours[c]] for c in row) for y, row in enumerate(image.cells)}
    assert rows == {0: "aab", 1: "b", 3: "abbb"}


def test_an_impossible_sequence_does_not_hide_the_others():
    scenario = sampled(KIND | {"probabilities": [[1, 0], [1, 0]]}, 1)
    scenario = replace(scenario, sequences=tuple(scenario.series(list(text)) for text in ("aa", "ab", "a")))
    assert [each.index for each in decode_possible(scenario)] == [0, 2]


@pytest.mark.parametrize(
    "steps",
    [
        [[1, 0, 0, 2, 2]],
        [[np.nan] * 5] * 3,
        [[0, np.nan, 1, 7, 7]] * 2000,
        [[1e100, 6.3, np.nan, -1e100, 0], [1e-300, -6.3, 1, 1e100, np.nan]],
    ],
    ids=["one step", "all missing", "constant", "extreme"],
)
def test_awkward_data_is_drawn(steps, qapp):
    decoded = decode(replace(sampled([STEP, TURN, KIND, BOTH], 1), sequences=(Series(np.array(steps, float)),)))
    charts = [
        Overview(decoded[0]).whole.plot(LIGHT),
        Histograms(decoded).plot(LIGHT),
        Scatter.of(decoded).picture(LIGHT, 1, 3),
        Track(decoded[0]).picture(LIGHT),
        AllSequences(decoded).plot(LIGHT),
    ]
    for chart in charts:
        assert LIGHT.muted in plot_svg(chart)
