"""Opening, dropping and pasting data. It becomes a new document, or one edit of the open one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from hmmgui import limits
from hmmgui.core import compiled
from hmmgui.data import Dataset, ReadOptions, attach
from hmmgui.data.attaching import with_rival_symbols
from hmmgui.data.preview import Preview, preview
from hmmgui.data.readers.alignments import is_alignment, read_alignment
from hmmgui.data.readers.source import Source
from hmmgui.data.segments import decode
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.gui.importing.dialog import LANE, ImportDialog, Use
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.alignment_dialog import open_profile
from hmmgui.gui.widgets.controls import tell
from hmmgui.gui.widgets.file_names import choose_source
from hmmgui.i18n import N_, _, ngettext
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.profile import build_profile

_WORTH_WARMING = 100_000
_MOST_ALIGNMENT_BYTES = 4 * limits.ALIGNMENT_CELLS.most


def choose_and_import(session: Session, parent: QWidget) -> None:
    patterns = "*.csv *.tsv *.txt *.xlsx *.xls *.ods *.fa *.fasta *.fna *.faa *.fastq *.gb *.sto *.gz *.conllu *.json"
    kinds = _("Data ({patterns})").format(patterns=patterns) + ";;" + _("All files (*)")
    if path := choose_source(parent, _("Import data"), kinds):
        import_file(session, parent, path)


def import_file(session: Session, parent: QWidget, path: Path, *, afresh: bool = False) -> None:
    """`afresh` is for File → Open, which makes a profile of an alignment, and a new model of other data.

    Only sequences that fit an open profile are offered to it, to be aligned.
    """

    def load() -> Source:
        with naming(path):
            return Source.of_file(path)

    _import(session, parent.window(), load, afresh, builds=afresh)


def import_text(session: Session, parent: QWidget, text: str) -> None:
    _import(session, parent.window(), lambda: Source.of_text(text), afresh=False, builds=True)


def _alignment_in(source: Source) -> str:
    """Its text, if it is one. Text that cannot be decoded is left to the preview, which offers encodings."""
    with suppress(InputError):
        if len(source.content) <= _MOST_ALIGNMENT_BYTES and not (source.is_workbook or source.is_table):
            return text if is_alignment(text := source.text(None)) else ""
    return ""


def _import(session: Session, window: QWidget, load: Callable[[], Source], afresh: bool, *, builds: bool) -> None:
    scenario = session.scenario

    def read(_progress: Progress) -> tuple[Source, Preview] | Scenario:
        source = load()
        if builds and (text := _alignment_in(source)):
            return build_profile(read_alignment(text), source.title)
        first = preview(source, ReadOptions(), scenario if scenario.profile_length or not afresh else None)
        return source, replace(first, misfit="") if afresh else first

    def offer(found: tuple[Source, Preview] | Scenario) -> None:
        if isinstance(found, Scenario):
            open_profile(session, found)
            return
        source, first = found
        for earlier in window.findChildren(ImportDialog):
            earlier.reject()
        if first.dataset and not first.has_choices:
            _use(session, window, first.dataset, "new", None, first.summary)
            return
        dialog = ImportDialog(session, window, source, first, afresh and not first.for_model)
        dialog.chosen.connect(lambda dataset, use, family: _use(session, window, dataset, use, family))
        dialog.open()
        session.jobs.run("warm-up", lambda _progress: _warm_up(scenario, first), lambda _nothing: None)

    session.jobs.run(LANE, read, offer, failed=partial(tell, window), label=N_("Reading…"), follows_document=False)
    session.page_expected.emit("data")


def _warm_up(scenario: Scenario, shown: Preview) -> None:
    """While the preview is being read, load what decoding the data will need."""
    if shown.for_model and shown.dataset and shown.dataset.length > _WORTH_WARMING:
        unseen = scenario.form.unseen(2)
        with compiled(), suppress(InputError):
            decode(replace(scenario, sequences=(Series(unseen),)))


def _named(sequences: tuple[Series, ...], name: str) -> tuple[Series, ...]:
    return (replace(sequences[0], name=name),) if len(sequences) == 1 and not sequences[0].name else sequences


def _added(scenario: Scenario, attached: Scenario, title: str) -> Scenario:
    """Numbers from another column must not pass for the first's: the variable takes both names, a sequence its own."""
    names = []
    for old, new, alphabet in zip(scenario.variable_names, attached.variable_names, scenario.alphabets, strict=True):
        other = old and alphabet is None and f" / {new} / ".casefold() not in f" / {old} / ".casefold()
        names.append(f"{old} / {new}" if other else old)
    earlier = scenario.sequences
    if len(names) == 1 and names[0] != scenario.variable_names[0]:
        earlier, title = _named(earlier, scenario.variable_names[0]), attached.variable_names[0]
    sequences = earlier + _named(attached.sequences, title)
    limits.SEQUENCES.check(len(sequences))
    limits.OBSERVATIONS.check(sum(map(len, sequences)))
    return replace(scenario.with_variable_names(names), sequences=sequences)


def _use(session: Session, window: QWidget, dataset: Dataset, use: Use, family: str | None, said: str = "") -> None:
    """`said` is what was read, where no preview has said it."""
    before = session.scenario

    def work(_progress: Progress) -> Scenario:
        if use == "new":
            from hmmgui.learning import starting_scenario

            return starting_scenario(dataset, family)
        attached = attach(before, dataset)
        if use == "add":
            return _added(with_rival_symbols(before, dataset), attached, dataset.title)
        return replace(attached, sequences=_named(attached.sequences, dataset.title))

    def done(after: Scenario) -> None:
        if use == "new":
            session.open_requested.emit(after, announce)
        elif session.scenario is not before:  # It was edited meanwhile.
            _use(session, window, dataset, use, family)
        else:
            session.edit(_("Import data"), lambda _old: after, sequence=len(before.sequences) if use == "add" else 0)
            announce()

    def announce() -> None:
        if use == "new" and not dataset.title:  # Pasted data is in no file.
            session.undo_stack.resetClean()
        classed = any(series.label for series in dataset.sequences)
        if classed and session.scenario.models:
            session.page_requested.emit("compare")
        elif use == "new" and session.scenario.alphabet.by_character:
            session.page_requested.emit("viterbi")
        else:
            session.page_requested.emit("fit" if session.scenario.first_guess or (classed and use == "new") else "data")
        length = dataset.length
        if use != "new":
            text = ngettext("Imported {count:,} observation.", "Imported {count:,} observations.", length)
        elif session.scenario.alphabet.by_character:
            text = _("Counted a segmenter from {count:,} characters. Type a sentence above; Viterbi finds its words.")
        elif session.scenario.open_vocabulary:
            text = ngettext(
                "Counted a tagger from {count:,} tagged word. Type a sentence above; Viterbi steps through it.",
                "Counted a tagger from {count:,} tagged words. Type a sentence above; Viterbi steps through it.",
                length,
            )
        else:
            text = ngettext(
                "Started a new model from {count:,} observation.",
                "Started a new model from {count:,} observations.",
                length,
            )
        # With a first guess, the Fit page says this.
        reason = session.scenario.variables[0].reason if use == "new" and not session.scenario.first_guess else ""
        session.notify(" ".join(filter(None, [text.format(count=length), said, reason])))

    session.jobs.run(LANE, work, done, failed=partial(tell, window), label=N_("Importing…"), follows_document=False)
