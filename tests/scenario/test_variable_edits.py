from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.core import FAMILIES
from hmmgui.errors import InputError
from hmmgui.learning.comparison import compare
from hmmgui.scenario import Cell, Stop, templates
from hmmgui.scenario.edits import forms, structure, values, variables
from hmmgui.scenario.edits.families import CHOICES, lost_sequences
from hmmgui.scenario.edits.placing import place
from hmmgui.scenario.examples import example

STUDENTS = example("sleepy-students").load()


def likelihood(scenario):
    return hmmgui.log_likelihood(scenario.model, scenario.sequences[0].observations)


def with_rival_and_lesson(scenario):
    rival = replace(structure.add_state(scenario), sequences=(), title="Rival")
    return replace(
        scenario, models=(rival,), lesson=(Stop("forward", "Look.", replace(scenario, title="", description="")),)
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda now: forms.add_variable(now, "gamma"),
        lambda now: variables.move_variable(now, 0, 1),
        lambda now: variables.rename_variable(now, 1, ["dozing"]),
        lambda now: variables.edit_variable(now, 1, lambda one: structure.rename_symbol(one, 0, "snoring")),
        lambda now: variables.edit_variable(now, 0, lambda one: structure.move_symbol(one, 0, 1)),
        lambda now: variables.remove_variable(forms.add_variable(now, "poisson"), 2),
    ],
)
def test_edits_that_change_no_result_keep_rivals_and_lesson(edit, tmp_path):
    hmmgui.save(edit(with_rival_and_lesson(STUDENTS)), tmp_path / "edited.json")
    edited = hmmgui.load(tmp_path / "edited.json")
    assert compare(edited).log_likelihoods[0] == pytest.approx([likelihood(STUDENTS)] * 2)
    assert likelihood(edited.lesson[0].scenario) == likelihood(STUDENTS)
    assert edited.lesson[0].scenario.variables == STUDENTS.variables


def test_a_removed_variable_is_summed_out():
    unseen = STUDENTS.sequences[0].observations * [1, np.nan]
    assert likelihood(variables.remove_variable(STUDENTS, 1)) == pytest.approx(
        hmmgui.log_likelihood(STUDENTS.model, unseen)
    )


@pytest.mark.parametrize(
    ("names", "reason"), [(["eyes"], "is taken"), ([" "], "cannot be empty"), (["a", "b"], "Give 1")]
)
def test_a_bad_name_is_refused(names, reason):
    with pytest.raises(InputError, match=reason):
        variables.rename_variable(STUDENTS, 1, names)


def test_an_optional_parameter_comes_and_goes_and_the_others_keep_their_spelling_and_locks():
    cell = Cell("emission", 1, 5)
    plain = values.set_locked(values.set_entries(forms.add_variable(STUDENTS, "gamma"), {cell: "1/3"}), [cell], True)
    zeros = forms.set_optional(plain, 2, "zeros", True)
    assert zeros.emission.values[:, 6].tolist() == [0.1, 0.1]
    assert forms.set_optional(zeros, 2, "zeros", False).emission == plain.emission


def test_variables_can_come_before_the_first_state():
    scenario = forms.add_variable(structure.set_family(templates.blank(), "gaussian"), "gamma")
    assert structure.add_state(forms.set_optional(scenario, 1, "zeros", True)).model.emission.form.n_columns == 5


FAITHFUL, TRACK = example("old-faithful").load(), example("animal-track").load()


def test_parting_drops_only_the_covariances_and_joining_changes_no_result():
    parted = forms.part_variable(FAITHFUL, 0)
    assert parted.emission.values[0].tolist() == [83.2, 43, 1.98, 0.079] and parted.sequences == FAITHFUL.sequences
    joined = forms.join_variables(parted, {0, 1}, "multivariate-gaussian")
    assert joined.variables == FAITHFUL.variables and likelihood(joined) == pytest.approx(likelihood(parted))


def test_joining_a_further_variable_keeps_the_covariances_and_brings_it_alongside():
    more = forms.add_variable(forms.add_variable(FAITHFUL, "von-mises"), "gaussian")
    joined = forms.join_variables(more, {0, 2}, "multivariate-gaussian")
    assert joined.variable_names == ("wait", "duration", "variable 4", "")
    assert joined.model.emission.parts[0].covariances[0].tolist() == [[43, -0.22, 0], [-0.22, 0.079, 0], [0, 0, 1]]
    assert likelihood(joined) == pytest.approx(likelihood(FAITHFUL))


@pytest.mark.parametrize("start", [FAITHFUL, TRACK])
def test_a_mixture_gains_and_loses_components(start):
    two = structure.set_family(start, "mixture")
    assert two.sequences == start.sequences and two.variable_names == start.variable_names
    four = forms.set_components(two, 0, 4)
    mixture = four.model.emission.parts[0]
    assert (mixture.weights == 0.25).all() and len({each.table.tobytes() for each in mixture.components}) == 4
    assert forms.set_components(four, 0, 2).emission == two.emission


@pytest.mark.parametrize("first", CHOICES)
@pytest.mark.parametrize("start", [FAITHFUL, variables.only_variable(TRACK, 0), templates.blank()])
def test_any_family_becomes_any_other_and_what_is_lost_was_foretold(start, first):
    before = structure.set_family(start, first)
    for family in CHOICES:
        after = structure.set_family(before, family)
        assert len(after.sequences) == len(before.sequences) - len(lost_sequences(before, family))
        assert after.emission.values.shape == (len(after.states), after.form.n_columns)
        after.check_emittable(after.sequences)
        assert not after.review.problems or not after.states or (after.symbolic and not after.symbols)


@pytest.mark.parametrize("family", [key for key, each in FAMILIES.items() if key != "categorical"])
def test_a_state_is_placed_where_it_is_dragged(family):
    scenario = structure.set_family(variables.only_variable(TRACK, 0), family)
    part, scale = scenario.parts[0], scenario.model.emission.location_scale()[1][1, 0]
    moved = place(scenario, part, 1, 0, 2.5, scale)
    assert moved.model.emission.location_scale()[0][1, 0] == pytest.approx(2.5)
    assert (moved.emission.values[0] == scenario.emission.values[0]).all()
