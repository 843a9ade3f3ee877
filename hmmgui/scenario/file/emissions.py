"""The `emission` key of a scenario file. Each family's keys are the parameters that it declares."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from hmmgui import limits
from hmmgui.core.emissions import FAMILIES, Form, family_named
from hmmgui.core.emissions.independent import joint_form
from hmmgui.core.emissions.parameters import Parameter
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario.file import schema
from hmmgui.scenario.file.arrays import distinct, is_silent, read_columns, read_list, read_matrix
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.variables import Variable

Tree = dict[str, Any]


def read_emission(tree: Any, states: Sequence[str], silent: Set[str]) -> tuple[tuple[Variable, ...], Grid]:
    """One family, or a list of them that are independent given the state."""
    if not isinstance(tree, list):
        variable, grid = _read_variable(schema.keys_of(tree), states, silent)
        return (variable,), grid
    if not tree:
        raise InputError(_("The list is empty. Give at least one variable, or leave the key out."))
    limits.VARIABLES.check(len(tree))
    found = []
    for number, each in enumerate(tree, 1):
        with naming(_("Variable {number}").format(number=number)):
            found.append(_read_variable(schema.keys_of(each), states, silent))
    variables, grids = zip(*found, strict=True)
    limits.VARIABLES.check(sum(variable.form.width for variable in variables))
    distinct([name for variable in variables for name in variable.names if name], "variable")
    if len(variables) > 1 and any(variable.open_vocabulary for variable in variables):
        raise InputError(_("An open vocabulary must be the only variable."))
    if len(variables) > 1 and any(variable.form.family.by_state for variable in variables):
        raise InputError(_("Given likelihoods must be the only variable."))
    return variables, Grid.side_by_side(grids)


def _read_variable(tree: Tree, states: Sequence[str], silent: Set[str]) -> tuple[Variable, Grid]:
    if "family" not in tree:
        keys = [parameter.key for family in FAMILIES.values() for parameter in family.parameters]
        schema.check_keys(tree, list(dict.fromkeys(["family", *schema.VariableKeys.model_fields, *keys])), ["family"])
    family = family_named(tree["family"])
    if family.by_state:
        schema.check_keys(tree, ["family"], [])
        return Variable(Form(family, len(states) or 1), tuple(states) or ("",)), Grid(np.empty((len(states), 0)))
    symbolic = family.supports_of(Form(family))[0].symbolic
    naming_keys = ["variable", *(["symbols", "open_vocabulary"] if symbolic else ["variables"])]
    required = [*(p.key for p in family.parameters if not p.optional), *filter(None, [family.children_key])]
    known = ["family", *naming_keys, *required, *(p.key for p in family.parameters if p.optional)]
    schema.check_keys(tree, known, required + ["symbols"] * symbolic)
    named = schema.validate(schema.VariableKeys, {key: tree[key] for key in naming_keys if key in tree})
    limits.SYMBOLS.check(len(named.symbols))
    limits.EMISSION_CELLS.check(len(named.symbols) * len(states))
    symbols = distinct(named.symbols, "symbols")
    given = {p: tree[p.key] for p in family.parameters if not p.optional or tree.get(p.key) is not None}
    children = _read_children(tree, family.children_key, states, silent) if family.children_key else []
    lengths = {p.shape: _row_length(rows, p) for p, rows in given.items() if p.shape in ("distribution", "vector")}
    width = children[0][0].width if children else lengths.get("vector", 1)
    limits.VARIABLES.check(width)
    size = len(symbols) if symbolic else len(children)
    omitted = frozenset(p.key for p in family.parameters if p not in given)
    form = Form(family, width, size, omitted, tuple(child for child, _grid in children))
    with naming("“variables”"):
        names = distinct(read_list(named.variables, width), "variables") if named.variables else ()
    grids = [
        read_matrix(rows, states, symbols, silent)
        if symbolic
        else _read_parameter(parameter, rows, form, states, silent)
        for parameter, rows in given.items()
    ]
    variable = Variable(form, names or (named.variable, *[""] * (width - 1)), symbols, named.open_vocabulary)
    return variable, Grid.side_by_side([*grids, *(grid for _child, grid in children)])


def _read_children(tree: Tree, key: str, states: Sequence[str], silent: Set[str]) -> list[tuple[Form, Grid]]:
    children = []
    with naming(f"“{key}”"):
        for number, child in enumerate(read_list(tree[key]), 1):
            with naming(_("position {number}").format(number=number)):
                variables, grid = read_emission(child, states, silent)
            children.append((joint_form([variable.form for variable in variables]), grid))
        if len({form for form, _grid in children}) != 1:
            raise InputError(_("These must be emissions of one family, with the same keys."))
    return children


def _row_length(rows: Any, parameter: Parameter) -> int:
    with naming(f"“{parameter.key}”"):
        return max(len(read_list(next((row for row in read_list(rows) if row is not None), []))), 1)


def _read_parameter(parameter: Parameter, rows: Any, form: Form, states: Sequence[str], silent: Set[str]) -> Grid:
    if parameter.shape == "number":
        return read_columns({parameter.key: rows}, states, silent)
    numbers = [str(number + 1) for number in range(form.size if parameter.shape == "distribution" else form.width)]
    with naming(f"“{parameter.key}”"):
        if parameter.shape != "symmetric":
            return read_matrix(rows, states, numbers, silent)
        upper = np.triu_indices(form.width)
        values = np.zeros((len(states), len(upper[0])))
        for index, (state, matrix) in enumerate(zip(states, read_list(rows, len(states)), strict=True)):
            if is_silent(matrix, state, silent):
                continue
            with naming(f"“{state}”"):
                square = read_matrix(matrix, numbers, numbers).values
                scale = np.sqrt(np.abs(square.diagonal()))
                if (np.abs(square - square.T) > 1e-6 * np.outer(scale, scale)).any():
                    raise InputError(_("This matrix must be symmetric."))
            values[index] = square[upper]
        return Grid(values)


def emission_tree(variables: Sequence[Variable], rows: list[list[Any]], silent: Sequence[int]) -> Tree | list[Tree]:
    """`rows` are those of the emission table, as they are to be written."""
    trees, first = [], 0
    for variable in variables:
        last = first + variable.form.n_columns
        trees.append(_variable_tree(variable, [row[first:last] for row in rows], silent))
        first = last
    return trees if len(trees) > 1 else trees[0]


def _variable_tree(variable: Variable, rows: list[list[Any]], silent: Sequence[int]) -> Tree:
    form = variable.form
    names = ("",) if form.family.by_state else variable.names  # Those are the states' own.
    tree: Tree = {"variable": names[0]} if names[0] and (len(names) == 1 or not all(names)) else {}
    tree["family"] = form.family.family
    if len(names) > 1 and all(names):
        tree["variables"] = list(names)
    if form.symbolic:
        tree |= {"symbols": list(variable.symbols)} | ({"open_vocabulary": True} if variable.open_vocabulary else {})
    for block in form.own_blocks:
        entries = np.array([row[block.slice] for row in rows], dtype=object).reshape(len(rows), len(block.columns))
        tree[block.parameter.key] = block.unpacked(entries).tolist()
        for state in silent:
            tree[block.parameter.key][state] = None
    if form.children:
        tree[form.family.children_key] = [
            emission_tree(
                [replace(variable, form=f, names=("",)) for f in child.parts], [row[own] for row in rows], silent
            )
            for child, (own, _observed) in zip(form.children, form.places, strict=True)
        ]
    return tree
