"""The current language, for every layer."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from hmmgui.context import set_to
from hmmgui.paths import RESOURCES

LANGUAGES = {"en": "English", "zh": "简体中文"}

_catalogue: gettext.NullTranslations
_keeping_sources = ContextVar("keeping_sources", default=False)


class _Message(str):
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
        message.values = values
        return message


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


def set_language(code: str | None) -> None:
    """Switch to one of LANGUAGES; None follows the environment (LANGUAGE, LC_ALL, LC_MESSAGES, LANG)."""
    global _catalogue
    _catalogue = gettext.translation("hmmgui", RESOURCES / "locale", [code] if code else None, fallback=True)


def language() -> str:
    return _catalogue.info().get("language", "en")


def _(text: str) -> str:
    found = _catalogue.gettext(text)
    return _Message.of(found, (text, "", 1)) if _keeping_sources.get() else found


def ngettext(singular: str, plural: str, count: int) -> str:
    found = _catalogue.ngettext(singular, plural, count)
    return _Message.of(found, (singular, plural, count)) if _keeping_sources.get() else found


def example_text(text: str) -> str:
    """A name or sentence of a shipped scenario; these have a context of their own in the catalogue."""
    return _catalogue.pgettext("example", text)


def N_(text: str) -> str:
    """Mark a constant for extraction; it goes through `_` when shown."""
    return text


set_language(None)
