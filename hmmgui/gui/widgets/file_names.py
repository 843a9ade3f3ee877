"""Asking for a file. Every dialog starts in the folder that was last used."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from hmmgui.gui.state.settings import store
from hmmgui.gui.widgets.controls import ask
from hmmgui.i18n import _


def choose_source(parent: QWidget, title: str, filters: str) -> Path | None:
    name, _filter = QFileDialog.getOpenFileName(parent, title, str(_last_folder()), filters)
    return _noted(Path(name)) if name else None


def choose_target(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each extension. The answer always has one of them."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    stem = re.sub(r'[\\/:*?"<>|\s]+', " ", name).strip()[:80] or _("Untitled")
    suggestion = _last_folder() / (stem + (next(iter(kinds)) if len(kinds) == 1 else ""))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not typed:
        return None
    if _noted(Path(typed)).suffix.lower() in kinds:
        return Path(typed)
    path = Path(typed + filters.get(chosen, next(iter(kinds))))
    # The dialog has only asked about the name as it was typed.
    return path if may_replace(parent, path) else None


def may_replace(parent: QWidget, path: Path) -> bool:
    return not path.exists() or ask(parent, _("Replace {name}?").format(name=path.name), _("Replace"), _("Cancel")) == 0


def _last_folder() -> Path:
    return Path(str(store().value("folder", str(Path.home()))))


def _noted(path: Path) -> Path:
    store().setValue("folder", str(path.absolute().parent))
    return path
