"""The reader's preferences. They are no part of the document, and are kept between runs."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from PySide6.QtCore import QSettings

from hmmgui.i18n import LANGUAGES
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation

_REMEMBERED = ("theme", "language", "book", "first_time", "digits")
_RESET_BY_STOPS = ("numbers", "stride", "graph", "practising", "alone")
READERS_OWN = ("digits", "book", "first_time", "model_panel")  # A stop that does not set these leaves the reader's.
_CHOICES: dict[str, Collection[object]] = {
    "theme": ("system", "light", "dark"),
    "language": ("system", *LANGUAGES),
    "book": BOOKS,
    "first_time": (0, 1),
    "digits": range(1, 16),
    "numbers": NUMBER_MODES,
    "stride": ("cell", "column", "phase"),
    "graph": ("states", "emissions", "unrolled"),
    "practising": (False, True),
    "alone": (False, True),
    "model_panel": (False, True),
}


@dataclass(frozen=True)
class Settings:
    notation: Notation = field(default_factory=Notation)
    stride: str = "cell"  # How far one step goes: "cell", "column" or "phase".
    graph: str = "states"  # The model's drawing: "states", "emissions" or "unrolled".
    theme: str = "system"
    language: str = "system"
    model_panel: bool = True  # Whether the graph and the tables show.
    presenting: bool = False
    narrow: bool = False  # A presentation on a small screen enlarges the type less.
    practising: bool = False
    alone: bool = False  # EM learns from the chosen sequence only.

    @property
    def text_scale(self) -> float:
        return (1.15 if self.narrow else 1.35) if self.presenting else 1.0

    def flat(self) -> dict[str, Any]:
        values = asdict(self)
        notation: dict[str, Any] = values.pop("notation")
        return notation | values

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with these values, named as in `flat`. Unknown names are ignored."""
        notation = {key: value for key, value in values.items() if key in vars(self.notation)}
        own = {key: value for key, value in values.items() if key in vars(self)}
        return replace(self, **{"notation": replace(self.notation, **notation), **own})


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "hmmgui", "hmmgui")


def recall() -> Settings:
    """A value that this version does not know is left at its default."""
    saved = store()
    return Settings().updated(
        {key: choice for key in _REMEMBERED for choice in _CHOICES[key] if str(choice) == str(saved.value(key))}
    )


def remember(settings: Settings) -> None:
    saved, values = store(), settings.flat()
    for key in _REMEMBERED:
        saved.setValue(key, values[key])


def stop_settings(settings: Settings) -> dict[str, Any]:
    now, usual = settings.flat(), Settings().flat()
    return {key: now[key] for key in (*_RESET_BY_STOPS, *READERS_OWN) if key in READERS_OWN or now[key] != usual[key]}


def settings_of_stop(values: Mapping[str, Any]) -> dict[str, Any]:
    """A value that this version does not know is passed over."""
    usual, keys = Settings().flat(), (*_RESET_BY_STOPS, *READERS_OWN)
    given = {key: choice for key in keys for choice in _CHOICES[key] if choice == values.get(key)}
    return {key: usual[key] for key in _RESET_BY_STOPS} | given
