"""Pasting matrices whose headings say where they belong."""

from collections.abc import Callable
from functools import partial

from hmmgui.gui.state.session import Session
from hmmgui.i18n import _
from hmmgui.scenario.edits.pasted_model import PastedModel, paste_model
from hmmgui.text.names import sentences

SMALL_TEXT = 5_000


def paste_model_or(session: Session, text: str, otherwise: Callable[[], object]) -> None:
    def done(pasted: PastedModel | None) -> None:
        if pasted is None:
            otherwise()
            return
        sequences = pasted.scenario.sequences
        added = len(sequences) - 1 if sequences and sequences != session.scenario.sequences else None
        session.edit(_("Paste"), lambda _before: pasted.scenario, sequence=added)
        session.notify(sentences(*pasted.notes))

    work = partial(paste_model, session.scenario, text)
    session.jobs.run("paste", work, done, small=len(text) < SMALL_TEXT, label=_("Pasting…"))
