"""Asking where to write."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from hmmgui.gui.widgets import ask
from hmmgui.i18n import _


def choose_target(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], folder: Path | None = None
) -> Path | None:
    """`kinds` names each extension. The answer always has one of them."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    stem = re.sub(r'[\\/:*?"<>|\s]+', " ", name).strip()[:80] or _("Untitled")
    suggestion = (folder or Path()) / (stem + (next(iter(kinds)) if len(kinds) == 1 else ""))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not typed:
        return None
    if Path(typed).suffix.lower() in kinds:
        return Path(typed)
    path = Path(typed + filters.get(chosen, next(iter(kinds))))
    # The dialog has only asked about the name as it was typed.
    return path if may_replace(parent, path) else None


def may_replace(parent: QWidget, path: Path) -> bool:
    return not path.exists() or ask(parent, _("Replace {name}?").format(name=path.name), _("Replace"), _("Cancel")) == 0
