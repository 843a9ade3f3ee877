"""The theme and the language, as the settings or the system have them."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from hmmgui import i18n
from hmmgui.export.painting.drawings import font
from hmmgui.figures.palette import DARK, LIGHT, Palette
from hmmgui.gui.state.settings import Settings
from hmmgui.paths import RESOURCES


def choose_palette(settings: Settings) -> Palette:
    """Also sets Qt's colour scheme, which the title bar and Qt's own dialogs follow."""
    hints, scheme = QGuiApplication.styleHints(), Qt.ColorScheme
    hints.setColorScheme({"light": scheme.Light, "dark": scheme.Dark}.get(settings.theme, scheme.Unknown))
    if settings.theme == "system":
        return DARK if hints.colorScheme() == scheme.Dark else LIGHT
    return DARK if settings.theme == "dark" else LIGHT


def apply_theme(window: QWidget, palette: Palette, scale: float) -> None:
    sizes = {"size": round(13 * scale), "large": round(14 * scale), "prose": round(15 * scale)}
    folder = RESOURCES / "themes"
    template = Template((folder / "window.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(palette), focus=palette.state(0), folder=folder.as_posix(), **sizes)
    if sheet != window.styleSheet():
        QApplication.setPalette(_qt_palette(palette))
        window.setStyleSheet(sheet)


def apply_language(settings: Settings, qt_texts: QTranslator) -> None:
    """Set the language of our messages, and of Qt's own buttons and dialogs."""
    system = QLocale.system().uiLanguages()[0][:2]
    i18n.set_language(system if settings.language == "system" else settings.language)
    QApplication.setFont(font(13))
    QCoreApplication.removeTranslator(qt_texts)
    if qt_texts.load(
        QLocale(i18n.language()), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        QCoreApplication.installTranslator(qt_texts)


def _qt_palette(palette: Palette) -> QPalette:
    role = QPalette.ColorRole
    made = QPalette(QColor(palette.field), QColor(palette.paper))
    for colour, roles in (
        (palette.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (palette.paper, (role.Base, role.HighlightedText, role.ToolTipBase)),
        (palette.field, (role.AlternateBase,)),
        (palette.muted, (role.PlaceholderText,)),
        (palette.state(0), (role.Highlight, role.Link, role.Accent)),
    ):
        for each in roles:
            made.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        made.setColor(QPalette.ColorGroup.Disabled, each, QColor(palette.line))
    return made
