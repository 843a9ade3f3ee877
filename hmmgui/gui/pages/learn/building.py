"""Inside one iteration, for a document that has an alignment: its profile being counted."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QScrollBar

from hmmgui.errors import InputError
from hmmgui.export.tables import to_tsv
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile.alignment import AlignmentLayout, Column, Row, alignment_drawing
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, bars, scrolled
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.alignment_dialog import AlignmentDialog
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row
from hmmgui.gui.widgets.spaced_table import SpacedTable
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.profile import build_profile, rebuilt
from hmmgui.steps.profile.building import Building, Focus
from hmmgui.steps.profile.tables import Stage, matrices, row_table
from hmmgui.table import Table
from hmmgui.text.numerals import parse_number

_SMALL_CELLS = 20_000


class BuildingView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.building: Building | None = None
        self._counted: Scenario | None = None  # Only if the document's numbers are no longer these.
        self._focus = Focus(0)
        self._listed: Stage | None = None
        self._build()
        self.player.moved.connect(self.show_step)
        self.player.neighbour = self._neighbour
        session.opened.connect(lambda: self.player.reset(0, 0))

    def _build(self) -> None:
        self.canvas = Canvas(lambda *size: self._picture(self.session.palette, *size), _("Alignment"))
        self.canvas.clicked.connect(self._go_to)
        self.across, self.down = QScrollBar(Qt.Orientation.Horizontal), QScrollBar(Qt.Orientation.Vertical)
        for bar in (self.across, self.down):
            bar.setAccessibleName(_("Alignment"))
            bar.valueChanged.connect(self.canvas.redraw)
        self.table = SpacedTable(self.session, _("Counts"))
        self.table.horizontalHeader().setMinimumSectionSize(34)
        self.table.clicked.connect(lambda index: self._go_to(index.row()))
        self.caption = label(role="muted", wrap=True)
        self.threshold = self._field(
            "threshold", _("Threshold"), _("A column is a match if its share of gaps is below this.")
        )
        self.pseudocount = self._field(
            "pseudocount", _("Pseudocount"), _("Added to the count of every transition and emission.")
        )
        self.added_to = QComboBox()
        self.added_to.addItems([_("to counts"), _("to shares")])
        self.added_to.setAccessibleName(_("Pseudocount"))
        self.added_to.setToolTip(plain_tip(_("Durbin and others add it to counts. Rosalind adds it after dividing.")))
        self.added_to.activated.connect(lambda index: self._change(to_shares=bool(index)))
        self.edit = button(_("Alignment…"), self._edit, _("Edit the alignment"), "quiet")
        self.copy = button(_("Copy"), self._copy, _("Copy the transition and emission matrices in full"), "quiet")
        choices = label(_("Threshold")), self.threshold, label(_("Pseudocount")), self.pseudocount, self.added_to
        picture = column(row(self.canvas, self.down, spacing=0), self.across, spacing=0)
        self._body = row(picture, column(self.caption, self.table, spacing=2))
        self._body.setStretch(0, 1)
        layout = column(self._body, row(*choices, None, self.edit, self.copy, spacing=4), spacing=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _field(self, key: str, name: str, tip: str) -> QLineEdit:
        def commit() -> None:
            if field.isModified():
                field.setModified(False)
                try:
                    self._change(**{key: parse_number(field.text())})
                except InputError as error:
                    self._refuse(str(error))

        field = QLineEdit()
        field.setAccessibleName(name)
        field.setToolTip(plain_tip(tip))
        field.setFixedWidth(58)
        field.editingFinished.connect(commit)
        field.returnPressed.connect(field.clearFocus)  # The arrow keys then step again.
        return field

    def refresh(self) -> None:
        scenario, digits = self.session.scenario, self.session.settings.notation.digits
        if (alignment := scenario.alignment) is None:
            return
        self._show_choices()

        def work(_progress: object) -> tuple[Building, Scenario]:
            return Building(alignment, digits), build_profile(alignment)

        def done(found: tuple[Building, Scenario]) -> None:
            at_end = self.building is not None and self.player.count and self.player.index == self.player.count - 1
            self.building, self._listed = found[0], None
            same = (found[1].states, found[1].symbols, found[1].grids) == (
                scenario.states,
                scenario.symbols,
                scenario.grids,
            )
            self._counted = None if same else found[1]
            self.player.reset(len(found[0]), len(found[0]) - 1 if at_end else None)
            self.show_step()

        self.compute(work, done, small=self._is_small)

    @property
    def _is_small(self) -> bool:
        alignment = self.session.scenario.alignment
        return alignment is None or alignment.width * max(len(alignment.rows), 200) <= _SMALL_CELLS

    def show_step(self) -> None:
        if self.building is None or not self.page or self.refusal or self.waiting:
            return
        step, self._focus = self.building[self.player.index]
        stage, state = self._focus.stage, self._focus.state
        if stage and stage != self._listed:
            self.table.show_table(row_table(self.building.alignment, stage), self.session.settings.notation.digits)
            self.caption.setText(self.table.table.title)
        self._listed = stage
        self.table.setVisible(bool(stage))
        self.caption.setVisible(bool(stage))
        self._body.setStretch(1, bool(stage))
        self._body.activate()
        self.table.clearSelection()
        if state is not None:
            self.table.selectRow(state + 1)
        self._scroll()
        self.session.show_preview(self._counted)
        self.explain(step)

    def kept(self) -> dict[str, Kept]:
        return {"alignment_scroll": bars(self.across, self.down), **scrolled("table", self.table)}

    def figures(self) -> dict[str, Figure]:
        if self.building is None:
            return {}
        return {_("Alignment"): partial(self._picture, width=self.canvas.width(), height=self.canvas.height())}

    def tables(self) -> list[Table]:
        if self.building is None:
            return []
        alignment = self.building.alignment
        return [*matrices(alignment), row_table(alignment, "counts")]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scroll()

    def _layout(self, width: int, height: int) -> AlignmentLayout | None:
        if self.building is None:
            return None
        scale, traced = self.session.settings.text_scale, self._focus.traced > 0
        return AlignmentLayout(self.building.alignment, width, height, scale, traced=traced)

    def _picture(self, palette: Palette, width: int, height: int) -> Any:
        layout = self._layout(width, height)
        place = self.across.value(), self.down.value()
        return alignment_drawing(layout, self._focus, *place, palette) if layout else Drawing(1, 1, palette.paper)

    def _scroll(self) -> None:
        for _round in range(2):  # A bar that comes or goes changes the room for the other.
            if (layout := self._layout(self.canvas.width(), self.canvas.height())) is None:
                return
            places = layout.following(self._focus, self.across.value(), self.down.value())
            sizes = (layout.alignment.width, layout.columns), (len(layout.alignment.rows), layout.rows)
            for bar, (total, shown), place in zip((self.across, self.down), sizes, places, strict=True):
                bar.setRange(0, total - shown)
                bar.setPageStep(shown)
                bar.setValue(place)
                bar.setVisible(total > shown)
            if own := self.layout():
                own.activate()
        self.canvas.redraw()

    def _go_to(self, target: object) -> None:
        """A column, a row of the alignment, or the number of a row of the table."""
        if self.building is None:
            return
        firsts = self.building.firsts
        if isinstance(target, Column | Row):
            self.player.jump(firsts[isinstance(target, Row)] + target.index)
        elif isinstance(target, int):
            self.player.jump(firsts[2 if self._focus.stage == "counts" else 4] + target)

    def _neighbour(self, index: int, direction: int) -> int:
        if self.building is None or self.session.settings.stride == "cell":
            return index + direction
        lasts = [first - 1 for first in self.building.firsts[1:]]
        return next((last for last in lasts[::direction] if (last - index) * direction > 0), index * (direction > 0))

    def _show_choices(self) -> None:
        if alignment := self.session.scenario.alignment:
            self.threshold.setText(f"{alignment.threshold:.10g}")
            self.pseudocount.setText(f"{alignment.pseudocount:.10g}")
            self.added_to.setCurrentIndex(alignment.to_shares)

    def _refuse(self, problem: str) -> None:
        self.session.complain(problem)
        self._show_choices()

    def _change(self, **choice: Any) -> None:
        session, scenario = self.session, self.session.scenario
        if alignment := scenario.alignment:
            session.jobs.run(
                "alignment",
                lambda _progress: rebuilt(scenario, replace(alignment, **choice)),
                lambda profile: session.edit(_("Build the profile"), lambda _before: profile),
                small=self._is_small,
                failed=self._refuse,
            )

    def _edit(self) -> None:
        AlignmentDialog(self.session, self.window(), editing=True).open()

    def _copy(self) -> None:
        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.session.notify(_("The table is on the clipboard."))

        tables = self.tables()[:2]
        self.session.jobs.run("copy", lambda _progress: "\n".join(map(to_tsv, tables)), copied, small=self._is_small)
