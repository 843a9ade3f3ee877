"""The current language, for every layer."""

import gettext

from hmmgui.paths import RESOURCES

LANGUAGES = {"en": "English", "zh": "简体中文"}

_catalogue: gettext.NullTranslations


def set_language(code: str | None) -> None:
    """Switch to one of LANGUAGES; None follows the environment (LANGUAGE, LC_ALL, LC_MESSAGES, LANG)."""
    global _catalogue
    _catalogue = gettext.translation("hmmgui", RESOURCES / "locale", [code] if code else None, fallback=True)


def language() -> str:
    return _catalogue.info().get("language", "en")


def _(text: str) -> str:
    return _catalogue.gettext(text)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def example_text(text: str) -> str:
    """A name or sentence of a shipped scenario; these have a context of their own in the catalogue."""
    return _catalogue.pgettext("example", text)


def N_(text: str) -> str:
    """Mark a constant for extraction; it goes through `_` when shown."""
    return text


set_language(None)
