import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.practice.mistakes import Mistake, Slip
from hmmgui.steps.practice.question import Question, mark_state, mark_value, tally
from hmmgui.steps.practice.slips import trace_slips
from hmmgui.steps.step import Answer
from hmmgui.steps.traces import TRACES, build_trace

# α₁ = δ₁ = (0.3, 0.04); β₂ = (0.25, 0.5); α₂ = (0.0872, 0.0366); α₃ = (0.006836, 0.033264).
MODEL = HMM([0.6, 0.4], [[0.7, 0.3], [0.2, 0.8]], Categorical([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]))
SCENARIO = replace(Scenario.of(MODEL), sequences=(Series(np.array([0, 1, 2])),))
LAST = None


def marked(text, value, notation=None):
    notation, log = notation or Notation(), math.log(value) if value else -math.inf
    return mark_value(text, Answer(log, notation.text(log)), [], notation)


@pytest.mark.parametrize(
    "text",
    [
        "0.03584",
        ".0358",
        "0.036",
        "0,036",
        "112/3125",
        "3.6%",
        "3.58e-2",
        "3.584 × 10⁻²",
        "3.6*10^-2",
        "= ０．０３６",
        "0.03585",
    ],
)
def test_fractions_and_sensible_rounding_are_right(text):
    assert marked(text, 0.03584).kind == "right"


@pytest.mark.parametrize("text", ["0.037", "0.03", "0.3584", "1/27", "-0.036", "0.0360", "1e999999999", "-inf"])
def test_other_numbers_are_wrong(text):
    assert marked(text, 0.03584).kind == "wrong"


@pytest.mark.parametrize("text", ["0.04", "0", "abc", "1/0", "-3.33", "9" * 5000, "e5", "nan"])
def test_what_is_too_rough_unreadable_or_in_another_form_costs_nothing(text):
    assert marked(text, 0.03584).kind == "unclear"


def test_answers_follow_the_number_mode():
    assert [marked(text, 0.03584, Notation("ln")).kind for text in ("−3.329", "-3.3", "-3", "0.036", "-3.4")] == [
        *("right", "right", "unclear", "unclear", "wrong")
    ]
    assert marked("-3", 1 / 8, Notation("log2")).kind == marked("−∞", 0, Notation("ln")).kind == "right"
    assert (marked("0", 0).kind, marked("0.0001", 0).kind) == ("right", "wrong")
    assert mark_value("2.5", Answer(math.log(2.5), "2.5"), [], Notation("ln")).kind == "right", "a count stays plain"


def test_a_value_below_any_float_can_be_answered():
    answer = Answer(math.log(3.1) - 456 * math.log(10), "3.1 × 10⁻⁴⁵⁶")
    kinds = [mark_value(text, answer, [], Notation()).kind for text in (answer.text, "3.1e-456", "3.1e-457")]
    assert kinds == ["right", "right", "wrong"]


@pytest.mark.parametrize("mode", ["probability", "ln", "log10"])
@pytest.mark.parametrize(
    ("page", "place", "value", "mistake"),
    [
        ("viterbi", (1, 1), (0.3 * 0.3 + 0.04 * 0.8) * 0.3, Mistake.SUM_FOR_MAXIMUM),
        ("forward", (1, 1), 0.3 * 0.3 * 0.3, Mistake.MAXIMUM_FOR_SUM),
        ("forward", (1, 1), 0.3 * 0.3 + 0.04 * 0.8, Mistake.NO_EMISSION),
        ("viterbi", (1, 1), 0.3 * 0.3 * 0.1, Mistake.EMISSION_OF_WRONG_STEP),
        ("forward", (1, 1), 0.3 * 0.3 * 0.4 + 0.04 * 0.8 * 0.3, Mistake.EMISSION_OF_WRONG_STATE),
        ("forward", (1, 1), (0.3 * 0.2 + 0.04 * 0.8) * 0.3, Mistake.BY_COLUMN),
        ("forward", (1, 1), (0.3 + 0.04) * 0.3, Mistake.NO_TRANSITION),
        ("viterbi", (0, 0), 0.5, Mistake.NO_START),
        ("forward", LAST, 0.033264, Mistake.MAXIMUM_FOR_SUM),
        ("backward", (1, 0), 0.7 * 0.4 + 0.3 * 0.3, Mistake.EMISSION_OF_WRONG_STEP),
        ("backward", (1, 0), 0.7 * 0.1 + 0.2 * 0.6, Mistake.BY_COLUMN),
        ("posterior", (1, 0), 0.0872 * 0.25, Mistake.NOT_NORMALISED),
        ("posterior", (1, 0), 0.0872 / (0.0872 + 0.0366), Mistake.FILTERED_FOR_SMOOTHED),
        ("filtering", (0, 0), 0.3, Mistake.NOT_NORMALISED),
        ("forecast", (3, 0), (0.006836 * 0.7 + 0.033264 * 0.3) / 0.0401, Mistake.BY_COLUMN),
    ],
)
def test_each_kind_of_wrong_value_gets_its_diagnosis(page, place, value, mistake, mode):
    notation = Notation(mode)
    trace = build_trace(page, SCENARIO, 0, notation)
    index = len(trace) - 1 if place is LAST else trace.step_of(Place(*place))
    verdict = mark_value(notation.text(math.log(value)), trace[index].answer, trace_slips(trace, index), notation)
    assert (verdict.kind, verdict.mistake) == ("wrong", mistake)


def test_in_the_scaled_mode_the_unscaled_value_is_named():
    notation = Notation("scaled")
    trace = build_trace("forward", SCENARIO, 0, notation)
    assert mark_value("0.3", trace[0].answer, trace_slips(trace, 0), notation).mistake is Mistake.NOT_NORMALISED
    assert mark_value("15/17", trace[0].answer, trace_slips(trace, 0), notation).kind == "right"


def test_the_greedy_choice_in_backtracking_is_named():
    model = HMM([0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]], Categorical([[0.9, 0.1], [0.5, 0.5]]))
    trace = build_trace("viterbi", replace(Scenario.of(model), sequences=(Series(np.array([0, 1])),)))
    for index, mistake in ((3, Mistake.LARGEST_CELL), (len(trace) - 1, Mistake.GREEDY)):
        assert mark_state(0, trace[index].answer, trace_slips(trace, index)).mistake is mistake
        assert mark_state(1, trace[index].answer, trace_slips(trace, index)).kind == "right"


def test_a_mistake_that_gives_the_right_number_is_not_held_against_it():
    answer, slips = Answer(math.log(0.25), "0.25"), [Slip(Mistake.BY_COLUMN, math.log(0.25))]
    assert mark_value("1/4", answer, slips, Notation()).kind == "right"


@pytest.mark.parametrize("mode", ["probability", "scaled", "log2"])
@pytest.mark.parametrize("page", TRACES)
def test_the_number_on_screen_is_always_right(page, mode):
    model = HMM([1, 0], [[0.6, 0.3], [0, 0.8]], MODEL.emission, [0.1, 0.2])
    scenario, notation = replace(Scenario.of(model), sequences=(Series(np.array([0, -1, 2])),)), Notation(mode, 3)
    trace = build_trace(page, scenario, 0, notation)
    for index, step in enumerate(trace):
        if step.answer and step.answer.log is not None:
            assert mark_value(step.answer.text, step.answer, trace_slips(trace, index), notation).kind == "right"


def test_the_tally_counts_each_step_once_and_names_the_commonest_mistake():
    questions = [Question(Answer(math.log(0.5), "0.5")) for _each in range(4)]
    for question, answers in zip(questions, (["oops", "1/2"], ["0.25", "0.25", "0.5"]), strict=False):
        for text in answers:
            question.give_value(text, [Slip(Mistake.NO_START, math.log(0.25))], Notation())
    questions[2].reveal()
    assert tally(questions) == (
        "Of 3 steps: 1 right first time, 1 after a hint or another try, 1 revealed. "
        "Commonest mistake (2×): You left out the start probability."
    )


def test_arithmetic_is_an_answer():
    texts = "0.112 * 0.4 * 0.8", "max(0.024*0.05, 0.07467*0.6) × 0.8", "3.2*1.12*10^-2", "0.112*0.4", "0.112*"
    assert [marked(text, 0.03584).kind for text in texts] == ["right", "right", "right", "wrong", "unclear"]
    assert marked("ln(0.0448) + ln(0.8)", 0.03584, Notation("ln")).kind == "right"
