"""The Data page: a sequence with its decoded states, and the tables of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QButtonGroup, QLabel, QMenu, QSizePolicy

from hmmgui.core import is_small
from hmmgui.data.segments import Decoded, decode, segments_table, steps_table
from hmmgui.errors import InputError
from hmmgui.export import exportable
from hmmgui.figures.series.decoded import MOST_NAMED, Overview, Shares
from hmmgui.figures.series.histogram import Histogram
from hmmgui.gui.exporting.delivery import ask_path, to_file
from hmmgui.gui.pages.data.series_canvas import SeriesCanvas, bare
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, button, column, label, plain_tip, row
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.spaced_table import SpacedTable
from hmmgui.i18n import _, ngettext
from hmmgui.learning import evaluate
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.table import Table
from hmmgui.text.numerals import shorten

TableMaker = Callable[[Sequence[Decoded], int], Table]
_TABLES: tuple[TableMaker, ...] = (segments_table, steps_table)
_AROUND_A_STEP = 10
_TRACE = 0.02  # Expected steps in a state, below which it cannot be seen.


class _Result(NamedTuple):
    overview: Overview
    histogram: Histogram | None
    accuracy: str


def _work_out(scenario: Scenario, index: int, first_time: int) -> _Result:
    overview = Overview(decode(scenario, [index])[0], first_time)
    return _Result(overview, Histogram(overview) if overview.value_range else None, _accuracy(overview.decoded))


def _accuracy(decoded: Decoded) -> str:
    parts, true = [], decoded.series.states
    if true is not None and (known := np.count_nonzero(true >= 0)):
        right = np.count_nonzero(true == decoded.path)
        text = _("Against the true states: {right:,} of {known:,} right ({share:.1%}).")
        parts.append(text.format(right=right, known=known, share=right / known))
    if any(series.states is not None and series is not decoded.series for series in decoded.scenario.sequences):
        with suppress(InputError):  # Another sequence may be impossible.
            text = _("Over all sequences with true states: {share:.1%} right.")
            parts.append(text.format(share=evaluate(decoded.scenario, match=False).accuracy))
    return "  ".join(parts)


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
        self.accuracy = label(wrap=True)
        self.accuracy.setToolTip(plain_tip(_("A model does better on the data that it learned from than on new data.")))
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
        action(self.export_menu, _("This sequence…"), partial(self._export, everything=False))
        action(self.export_menu, _("All sequences…"), partial(self._export, everything=True))
        self.export = button(_("Export…"), self._offer_export, _("Save this table as CSV"), "quiet")
        top = row(self.legend, self.summary, self.show_all)
        top.setStretch(0, 1)
        lower = row(self.histogram, column(row(*self.tabs.buttons(), None, self.export, spacing=2), self.table))
        lower.setStretch(0, 2)
        lower.setStretch(1, 3)
        layout = column(top, self.accuracy, self.series, lower)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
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
        elif scenario.first_guess:
            self.veil(_("The model is still only a first guess. Press Fit under Learn → Fit to data, then come back."))
        else:
            labelled = any(series.states is not None for series in scenario.sequences)
            length = 2 * len(scenario.sequences[index]) + labelled * sum(map(len, scenario.sequences))
            small = is_small(len(scenario.states), length)
            self.compute(lambda _progress: _work_out(scenario, index, first_time), arrived, small=small)

    def release(self) -> None:
        self.session.jobs.drop(self.lane)
        self._result = None
        self.series.release()
        self.table.clear()

    def figures(self) -> dict[str, Figure]:
        if not self._current or not self.series.stretch:
            return {}
        (overview, histogram, _text), (start, end) = self._current, self.series.in_sight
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
        self.accuracy.setText(result.accuracy)
        self.accuracy.setVisible(bool(result.accuracy))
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

    def _offer_export(self) -> None:
        if len(self.session.scenario.sequences) > 1:
            self.export_menu.popup(self.export.mapToGlobal(self.export.rect().bottomLeft()))
        else:
            self._export(everything=False)

    def _export(self, *, everything: bool) -> None:
        if not self._current:
            return
        make, shown = _TABLES[self.tabs.checkedId()], self._current.overview.decoded
        notation = self.session.settings.notation

        def write(suffix: str, progress: Progress) -> exportable.Made:
            table = make(decode(shown.scenario) if everything else [shown], notation.first_time)
            return exportable.table(table, notation.digits).make(suffix, progress)

        thing = exportable.Exportable(self.table.table.title, {".csv": "CSV"}, write)
        if path := ask_path(self.session, self, thing, [".csv"]):
            to_file(self.session, self, thing, path)
