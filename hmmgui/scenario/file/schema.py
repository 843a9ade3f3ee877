"""The keys of a scenario file, and sentences for what is wrong with them."""

import difflib
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, SkipValidation, ValidationError

from hmmgui.errors import InputError
from hmmgui.i18n import N_, _
from hmmgui.text.numerals import shorten

FORMAT = 2

Coordinate = Annotated[FiniteFloat, Field(ge=-1e6, le=1e6)]
Count = Annotated[int, Field(ge=1)]
# Long lists are checked by NumPy as they are converted, where the states' names are at hand.
Bulk = SkipValidation[Any]


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class VariableKeys(Keys):
    variable: str = ""
    variables: list[str] = []
    symbols: list[str] = []
    open_vocabulary: bool = False


class SequenceKeys(Keys):
    observations: Bulk
    name: str | None = None
    states: Bulk = None
    times: Bulk = None
    label: str | None = Field(None, alias="class")
    coordinates: Bulk = None


class DataKeys(Keys):
    sequences: list[dict[str, Any]]


class StopKeys(Keys):
    view: str
    text: str = ""
    title: str = ""
    step: Count = 1
    sequence: Count = 1
    settings: dict[str, bool | int | str] = {}
    edit: dict[str, Any] = {}


class AlignmentKeys(Keys):
    rows: list[tuple[str, str]]
    alphabet: str
    threshold: FiniteFloat = 0.5
    pseudocount: FiniteFloat = 1
    to_shares: bool = False


class ModelKeys(Keys):
    title: str | None = None
    description: str | None = None
    states: list[str]
    silent: list[str] = []
    start: Bulk
    start_before: bool = False
    transition: Bulk
    end: Bulk = None
    partial: bool = False
    emission: Bulk = None
    quantity: str = ""
    transform: str = ""
    transform_columns: list[str] = []
    first_guess: bool = False
    estimated_zeros: bool = False
    locked: list[tuple[str, Count, Count]] = []
    positions: dict[str, tuple[Coordinate, Coordinate]] = {}
    groups: dict[str, list[str]] = {}
    alignment: dict[str, Any] | None = None


class SceneKeys(ModelKeys):
    sequences: list[dict[str, Any]] | None = None


class FileKeys(SceneKeys):
    format: int = FORMAT
    draft: bool = False
    notation: str = ""
    models: list[dict[str, Any]] = []
    lesson: list[dict[str, Any]] = []


_WANTED = {
    "list": N_("a list in square brackets"),
    "tuple": N_("a list in square brackets"),
    "dict": N_("keys and values in curly brackets"),
    "string": N_("text in quotes"),
    "bool": N_("true or false"),
    "int": N_("a whole number"),
    "greater": N_("a larger number"),
    "less": N_("a smaller number"),
    "float": N_("a number"),
    "finite": N_("a number"),
}

K = TypeVar("K", bound=Keys)


def validate(keys: type[K], tree: dict[str, Any]) -> K:
    known = [about.alias or key for key, about in keys.model_fields.items()]
    check_keys(tree, known, [key for key, about in keys.model_fields.items() if about.is_required()])
    try:
        return keys.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        key, *inside = first["loc"]
        place = " › ".join([f"“{key}”", *(str(part + 1 if isinstance(part, int) else part) for part in inside)])
        wanted = _WANTED.get(first["type"].split("_")[0])
        if wanted is None:
            raise InputError(_("{place} has the wrong number of items.").format(place=place)) from error
        raise InputError(_("{place} must be {wanted}.").format(place=place, wanted=_(wanted))) from error


def keys_of(tree: Any) -> dict[str, Any]:
    if not isinstance(tree, dict):
        raise InputError(_("This must be keys and values in curly brackets."))
    return tree


def check_keys(tree: dict[str, Any], known: list[str], required: list[str]) -> None:
    """A mistyped key comes first, since it is usually why another is missing."""
    for key in tree:
        if key not in known:
            if close := difflib.get_close_matches(shorten(key).lower(), known, n=1):
                text = _("The key “{key}” is unknown. Did you mean “{close}”?")
                raise InputError(text.format(key=shorten(key), close=close[0]))
            text = _("The key “{key}” is unknown. The keys here are: {known}.")
            raise InputError(text.format(key=shorten(key), known=", ".join(known)))
    for key in required:
        if key not in tree:
            raise InputError(_("The key “{key}” is missing.").format(key=key))
