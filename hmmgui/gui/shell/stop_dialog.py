"""Asking for a stop's words."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from hmmgui.export.prose import has_markup, line_html, prose_html
from hmmgui.gui.widgets.controls import label
from hmmgui.i18n import _
from hmmgui.scenario import Stop


def reworded(parent: QWidget, caption: str, stop: Stop) -> Stop | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(caption)
    dialog.setMinimumWidth(560)
    title, text = QLineEdit(stop.title), QPlainTextEdit(stop.text, tabChangesFocus=True)
    markdown = QCheckBox(_("Markdown: *emphasis*, **bold** and $\\alpha_t(i)$"))
    markdown.setChecked(stop.settings.get("markdown") is True or not has_markup(stop.text, stop.title))
    preview = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
    preview.setAccessibleName(_("Preview"))
    preview.setProperty("role", "prose")
    preview.setAlignment(Qt.AlignmentFlag.AlignTop)
    preview.setMinimumHeight(70)

    def show() -> None:
        heading = line_html(title.text().strip(), markdown=markdown.isChecked())
        body = prose_html(text.toPlainText(), markdown=markdown.isChecked())
        preview.setText(f"<b>{heading}</b>{body}" if heading else body)

    title.textChanged.connect(show)
    text.textChanged.connect(show)
    markdown.toggled.connect(show)
    show()
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    form.addRow(
        label(_("A stop keeps the page, the step and the model as they are on screen now."), "muted", wrap=True)
    )
    form.addRow(_("Title"), title)
    form.addRow(_("What to say"), text)
    form.addRow("", markdown)
    form.addRow(_("Preview"), preview)
    form.addRow(buttons)
    title.setFocus()
    accepted = dialog.exec()
    dialog.deleteLater()
    words, settings = text.toPlainText().strip(), {k: v for k, v in stop.settings.items() if k != "markdown"}
    if markdown.isChecked() and has_markup(words, title.text().strip()):
        settings["markdown"] = True
    return replace(stop, title=title.text().strip(), text=words, settings=settings) if accepted else None
