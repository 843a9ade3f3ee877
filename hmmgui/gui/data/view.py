"""The Data page: a sequence with its decoded states, and the tables of them."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QButtonGroup, QLabel, QMenu, QSizePolicy

from hmmgui.core import is_small
from hmmgui.data.segments import Decoded, decode, segments_table, steps_table
from hmmgui.export.tables import to_csv
from hmmgui.figures.series import MOST_NAMED, Overview, Shares
from hmmgui.figures.series_histogram import Histogram
from hmmgui.files import write_bytes
from hmmgui.gui.data.series_canvas import SeriesCanvas, bare
from hmmgui.gui.data.spaced_table import SpacedTable
from hmmgui.gui.file_names import choose_target
from hmmgui.gui.plot_canvas import PlotCanvas
from hmmgui.gui.session import Session
from hmmgui.gui.table_view import reporting
from hmmgui.gui.view import Figure, View
from hmmgui.gui.widgets import action, button, column, label, row, tell
from hmmgui.i18n import _, ngettext
from hmmgui.numerals import shorten
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.table import Table

TableMaker = Callable[[Sequence[Decoded], int], Table]
_TABLES: tuple[TableMaker, ...] = (segments_table, steps_table)
_AROUND_A_STEP = 10
_TRACE = 0.02  # Expected steps in a state, below which it cannot be seen.


class _Result(NamedTuple):
    overview: Overview
    histogram: Histogram | None


def _work_out(scenario: Scenario, index: int, first_time: int) -> _Result:
    overview = Overview(decode(scenario, [index])[0], first_time)
    return _Result(overview, Histogram(overview) if scenario.numeric else None)


class DataView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._result: _Result | None = None
        self._made_for: tuple[int, int] | None = None
        self.series = SeriesCanvas(session)
        self.histogram = PlotCanvas(session, _("Histogram"))
        self.table = SpacedTable(session, _("Decoded states"))
        self.table.clicked.connect(self._zoom_to_row)
        self.table.activated.connect(self._zoom_to_row)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary = label(role="muted")
        self.show_all = button(_("Show all"), self.series.show_all, _("Zoom out to the whole sequence"), "quiet")
        self.series.zoomed.connect(self.show_all.setEnabled)
        self.tabs = QButtonGroup(self)
        tips = (_("Each run of one state. Click one to zoom to it."), _("Each step’s state and posteriors"))
        for index, (text, tip) in enumerate(zip((_("Segments"), _("Steps")), tips, strict=True)):
            tab = button(text, self._fill_table, tip, "subtab")
            tab.setCheckable(True)
            tab.setChecked(index == 0)
            self.tabs.addButton(tab, index)
        self.export_menu = QMenu(self)
        self.export_menu.aboutToShow.connect(self._offer_exports)
        self.export = button(_("Export…"), self.export_menu, _("Save a table as CSV"), "quiet")
        top = row(self.legend, self.summary, self.show_all)
        top.setStretch(0, 1)
        lower = row(self.histogram, column(row(*self.tabs.buttons(), None, self.export, spacing=2), self.table))
        lower.setStretch(0, 2)
        lower.setStretch(1, 3)
        layout = column(top, self.series, lower)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def _first_time(self) -> int:
        return self.session.settings.notation.first_time

    def refresh(self) -> None:
        scenario, index, first_time = self.session.scenario, self.session.sequence_index, self._first_time
        wanted = self.session.revision, first_time

        def arrived(result: _Result) -> None:
            self._result, self._made_for = result, wanted
            self._show(result)

        if self._result and self._made_for == wanted:
            self._show(self._result)
        elif not len(scenario.sequences[index]):
            self.veil(_("Type some observations above, or sample or import them."))
        else:
            small = is_small(len(scenario.states), 2 * len(scenario.sequences[index]))
            self.compute(lambda _progress: _work_out(scenario, index, first_time), arrived, small=small)

    def figures(self) -> dict[str, Figure]:
        if not self._current or not self.series.stretch:
            return {}
        (overview, histogram), (start, end) = self._current, self.series.in_sight
        figures: dict[str, Figure] = {_("Decoded sequence"): lambda palette: overview.stretch(start, end).plot(palette)}
        if histogram:
            figures[_("Posteriors")] = lambda palette: Shares(overview, start, end).plot(palette)
            figures[_("Histogram")] = histogram.plot
        return figures

    def tables(self) -> list[Table]:
        return [make([self._current.overview.decoded], self._first_time) for make in _TABLES] if self._current else []

    @property
    def _current(self) -> _Result | None:
        return self._result if self._made_for == (self.session.revision, self._first_time) else None

    def _show(self, result: _Result) -> None:
        overview, palette = result.overview, self.session.palette
        self.series.show_overview(overview)
        self.histogram.setVisible(result.histogram is not None)
        if result.histogram:
            self.histogram.show_plot(bare(result.histogram.plot(palette)))
        names = overview.decoded.scenario.states
        seen = [state for state in overview.states if len(names) <= MOST_NAMED or overview.weights[state] > _TRACE]
        commonest = sorted(sorted(seen, key=lambda state: -overview.weights[state])[:MOST_NAMED])
        keys = [
            f'<span style="color:{palette.state(s)}">● <b>{escape(shorten(names[s], 20))}</b></span>' for s in commonest
        ]
        self.legend.setText(" &nbsp; ".join(keys) + (" &nbsp; …" if len(seen) > len(keys) else ""))
        count = overview.decoded.n_segments
        self.summary.setText(ngettext("{count:,} segment", "{count:,} segments", count).format(count=count))
        self._fill_table()

    def _fill_table(self) -> None:
        if tables := self.tables():
            self.table.show_table(tables[self.tabs.checkedId()], self.session.settings.notation.digits)

    def _zoom_to_row(self, index: QModelIndex) -> None:
        if self._current:
            decoded, number = self._current.overview.decoded, index.row()
            start, end = (number, number + 1) if self.tabs.checkedId() else decoded.bounds[number : number + 2].tolist()
            self.series.show_steps(max(0, start - _AROUND_A_STEP), min(len(decoded.path), end + _AROUND_A_STEP))

    def _offer_exports(self) -> None:
        self.export_menu.clear()
        texts = [(_("Segments…"), _("Segments of all sequences…")), (_("Steps…"), _("Steps of all sequences…"))]
        for everything in range(1 + (len(self.session.scenario.sequences) > 1)):
            for make, text in zip(_TABLES, texts, strict=True):
                action(self.export_menu, text[everything], partial(self._export, make, everything=bool(everything)))

    def _export(self, make: TableMaker, *, everything: bool) -> None:
        if not self._current:
            return
        session, first_time, shown = self.session, self._first_time, [self._current.overview.decoded]
        scenario = session.scenario
        name = f"{scenario.title} {make(shown, first_time).title}"
        path = choose_target(self, _("Export"), name, {".csv": "CSV"})
        if path is None:
            return

        def write(progress: Progress) -> None:
            table = make(decode(scenario) if everything else shown, first_time)
            write_bytes(path, to_csv(reporting(table, progress)).encode("utf-8-sig", "replace"))

        session.jobs.run(
            f"export {path}",
            write,
            lambda _nothing: session.notify(_("Saved as {name}.").format(name=path.name)),
            failed=partial(tell, self),
            label=_("Exporting…"),
            follows_document=False,
        )
