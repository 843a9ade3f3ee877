"""The current language, for every layer."""

import gettext
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from string import Formatter
from typing import Any

from hmmgui.context import set_to
from hmmgui.paths import RESOURCES

LANGUAGES = {"en": "English", "zh": "简体中文"}

_catalogue: gettext.NullTranslations
_keeping_sources = ContextVar("keeping_sources", default=False)
_HAN, _LATIN = "[\u4e00-\u9fff]", "[-−%0-9A-Za-zΑ-ω]"
_BESIDE_A_VALUE = re.compile(rf"{_HAN}\{{|\}}{_HAN}")
_NEEDS_SPACE = re.compile(f"{_HAN}{_LATIN}|{_LATIN}{_HAN}")


class _Template(str):
    """Chinese has a space beside a value only where that begins or ends with a Latin letter or a number."""

    def format(self, *unnamed: object, **values: object) -> str:
        if unnamed or not _has_open_seam(self):
            return super().format(*unnamed, **values)
        text = ""
        for literal, name, spec, _conversion in Formatter().parse(self):
            for piece in (literal, format(values[name], spec or "") if name else ""):
                text += " " + piece if _NEEDS_SPACE.match(text[-1:] + piece[:1]) else piece
        return text


@cache
def _has_open_seam(template: str) -> bool:
    return bool(_BESIDE_A_VALUE.search(template))


class _Message(_Template):
    """A translation that knows its English and what was put into it."""

    source: tuple[str, str, int]  # As `ngettext` takes it.
    values: dict[str, Any] | None = None

    @classmethod
    def of(cls, text: str, source: tuple[str, str, int]) -> "_Message":
        message = cls(text)
        message.source = source
        return message

    def format(self, *unnamed: object, **values: object) -> str:
        if unnamed:
            return super().format(*unnamed, **values)
        message = self.of(super().format(**values), self.source)
        message.values = {key: str(each) if isinstance(each, Exception) else each for key, each in values.items()}
        return message

    def __str__(self) -> str:
        """Itself, so that `str` of an error keeps the source too."""
        return self


@contextmanager
def keeping_sources() -> Iterator[None]:
    """Messages made within it can be `retranslated`. For a result that may outlive a change of language."""
    with set_to(_keeping_sources, True):
        yield


def retranslated(text: Any) -> Any:
    """In the current language, if it was made while `keeping_sources`; else as it is."""
    if not isinstance(text, _Message):
        return text
    template = ngettext(*text.source) if text.source[1] else _(text.source[0])
    return template if text.values is None else template.format(**{k: retranslated(v) for k, v in text.values.items()})


def label_retranslated(label: str) -> str:
    """In the current language, for a message of any language that has no values in it."""
    return _(_english().get(label, label))


@cache
def _english() -> dict[str, str]:
    catalogues = (gettext.translation("hmmgui", RESOURCES / "locale", [code], fallback=True) for code in LANGUAGES)
    pairs = (pair for each in catalogues for pair in getattr(each, "_catalog", {}).items())
    return {shown: source for source, shown in pairs if isinstance(source, str) and "\x04" not in source}


def set_language(code: str | None) -> None:
    """Switch to one of LANGUAGES; None follows the environment (LANGUAGE, LC_ALL, LC_MESSAGES, LANG)."""
    global _catalogue
    _catalogue = gettext.translation("hmmgui", RESOURCES / "locale", [code] if code else None, fallback=True)


def language() -> str:
    return _catalogue.info().get("language", "en")


def _(text: str) -> str:
    return _translation(_catalogue.gettext(text), (text, "", 1))


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translation(_catalogue.ngettext(singular, plural, count), (singular, plural, count))


def _translation(found: str, source: tuple[str, str, int]) -> str:
    if _keeping_sources.get():
        return _Message.of(found, source)
    return _Template(found) if _has_open_seam(found) else found


def example_text(text: str) -> str:
    """A name or sentence of a shipped scenario; these have a context of their own in the catalogue."""
    return _catalogue.pgettext("example", text)


def N_(text: str) -> str:
    """Mark a constant for extraction; it goes through `_` when shown."""
    return text


set_language(None)
