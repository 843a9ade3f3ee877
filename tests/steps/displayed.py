"""Reads a formula's text as a person with a calculator would, knowing nothing of how it was built."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from math import atan2, cos, factorial, pi, sin

import numpy as np
from scipy import stats

from hmmgui.steps.formula.tree import spans

_CONTEXT = Context(prec=24, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_SIGNS = str.maketrans(
    {"×": "*", "−": "-", "[": "(", "]": ")", ";": ",", "^": "**", "₂": "two", "∞": "inf", "√": "sqrt"}
)


def _gamma(x, mean, variance, zeros=0):
    density = stats.gamma.pdf(float(x), float(mean**2 / variance), scale=float(variance / mean))
    return (1 - zeros) * Decimal(density) if x else Decimal(zeros)


def _normal(x, mean, variance):
    if not isinstance(x, tuple):
        return (-((x - mean) ** 2) / (2 * variance)).exp() / (2 * Decimal(pi) * variance).sqrt()
    matrix = np.array(variance, float).reshape(len(x), -1)
    return Decimal(stats.multivariate_normal.pdf(np.array(x, float), np.array(mean, float), matrix))


def _in_floats(function):
    return lambda *numbers: Decimal(float(function(*map(float, numbers))))


_FUNCTIONS = {
    "D": Decimal,
    "inf": Decimal("inf"),
    "max": lambda *values: max(values),
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "logten": Decimal.log10,
    "logtwo": lambda x: x.ln() / Decimal(2).ln(),
    "N": _normal,
    "Gamma": _gamma,
    "VonMises": _in_floats(lambda x, mean, concentration: stats.vonmises.pdf(x, concentration, mean)),
    "NB": _in_floats(lambda k, mean, size: stats.nbinom.pmf(k, size, size / (size + mean))),
    "Student": _in_floats(lambda x, location, scale, degrees: stats.t.pdf(x, degrees, location, scale)),
    "cos": _in_floats(cos),
    "sin": _in_floats(sin),
    "atantwo": _in_floats(atan2),
    "sqrt": Decimal.sqrt,
    "Poisson": lambda k, rate: (rate**k if k else 1) * (-rate).exp() / factorial(int(k)),
}


def shown(formula):
    """The text, less the labels (“13 more”) that hang under numbers."""
    return "".join(
        f"^{span.text}" if span.script == "sup" else f"_{span.text}" if span.script else span.text
        for span in spans(formula)
        if not (span.script == "sub" and span.text.startswith(" "))
    )


def evaluate(text):
    """None for anything with a symbol in it."""
    text = (
        re.sub(r"(ln|log₂|log₁₀) ([A-Z]\w*\((?:[^()]|\([^()]*\))*\))", r"\1(\2)", text)
        .replace("₁₀", "ten")
        .replace(",  …", "")
    )
    text = text.replace("atan2", "atantwo")
    text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda found: f"**({found[0].translate(_LOWERED)})", text).translate(_SIGNS)
    if re.search(r"[^\d\s.,+*/()-]", re.sub(rf"\b({'|'.join(_FUNCTIONS)})\b", "", text)):
        return None
    if re.search(r"(ln|logten|logtwo) \d", text):
        return None
    with localcontext(_CONTEXT):
        return eval(re.sub(r"\d+\.?\d*", r"D('\g<0>')", text), _FUNCTIONS)


def chains(step):
    """For each equation of a step, the main one first, the values of those of its sides that are all numbers."""
    equations, notes = [], []
    for line in step.lines:
        if line.left is not None and not line.restates:
            equations.append([] if line.sides else shown(line.left).split(" = "))
        equations[-1] += map(shown, line.sides)
        notes += [shown(line.note).split(" = ")] if line.note else []
    return [[value for value in map(evaluate, sides) if value is not None] for sides in equations + notes]
