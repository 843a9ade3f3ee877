from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.errors import InputError
from hmmgui.learning.comparison import compare
from hmmgui.scenario import Cell, Stop, templates
from hmmgui.scenario.edits import forms, structure, values, variables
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
