"""The Data page: the sequences with their decoded states, in whichever views suit them."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLabel, QSizePolicy, QSplitter, QStackedLayout, QWidget

from hmmgui.core import is_small
from hmmgui.data.segments import steps_table
from hmmgui.figures.plot import Plot, PlotGrid
from hmmgui.figures.series.histogram import Histograms
from hmmgui.figures.series.keys import Keys
from hmmgui.figures.series.pair import Scatter
from hmmgui.figures.series.sequences import AllSequences
from hmmgui.figures.series.stack import MOST_EXPORTED, Stretch
from hmmgui.figures.series.track import Track
from hmmgui.gui.pages.data.groups import GroupsDialog
from hmmgui.gui.pages.data.results import (
    OF_ONE_SEQUENCE,
    OVER_TIME,
    VIEWS,
    OverTime,
    Result,
    views_of,
    work_out,
)
from hmmgui.gui.pages.data.sequences_canvas import SequencesCanvas
from hmmgui.gui.pages.data.series_canvas import SeriesCanvas
from hmmgui.gui.pages.data.tables import DecodedTables
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, attribute, bars, selected_row
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row
from hmmgui.gui.widgets.grid_canvas import GridCanvas
from hmmgui.gui.widgets.pair_panel import PairPanel
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _, ngettext
from hmmgui.table import Table
from hmmgui.text.numerals import shorten

_FEW_SEQUENCES = 50
_ROW_WIDTH, _TABLE_WIDTHS = 612, (367, 465)  # In the smallest window: of histogram and table, and the table's bounds.


class DataView(View):
    """Only the open view is worked out. The row that chooses it stands where other tabs have their pages."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._results: dict[str, tuple[object, Result]] = {}  # By view, with what it was made for.
        self._chosen, self._open = "alignment", "time"
        self._width = 0
        self.buttons = {key: button(_(name), partial(self.choose, key), role="subtab") for key, name in VIEWS.items()}
        for each in self.buttons.values():
            each.setCheckable(True)
        self.chooser = QWidget()
        self.chooser.setLayout(row(*self.buttons.values(), None, spacing=2))
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary = label(role="muted")
        self.caption = label(role="muted", wrap=True)
        self.accuracy = label(wrap=True)
        self.accuracy.setToolTip(plain_tip(_("A model does better on the data that it learned from than on new data.")))
        self.groups = button(_("Groups…"), self._group, _("Show and export several states as one"), "quiet")
        self._build_views()
        self.show_all = button(_("Show all"), self._show_all, _("Zoom out"), "quiet")
        self.series.zoomed.connect(self.show_all.setEnabled)
        top = row(self.legend, self.summary, self.groups, self.show_all)
        top.setStretch(0, 1)
        layout = column(top, self.accuracy, self._stack, self.caption)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        for widget in (self._over_time, self.histograms, self.pair, self.map, self.sequences, self.aligned):
            self._stack.addWidget(widget)  # After setLayout: with no parent it would open as a window.
        session.opened.connect(self._start_afresh)

    def _build_views(self) -> None:
        session = self.session
        self.series, self.histogram = SeriesCanvas(session), PlotCanvas(session, _("Histogram"))
        self.lists = DecodedTables(session)
        self.lists.steps_chosen.connect(self.series.show_steps)
        self._below, lower = row(self.histogram, self.lists), QWidget()
        self._share_row(0)
        self.lists.width_wanted.connect(self._share_row)
        lower.setLayout(self._below)
        self._over_time = QSplitter(Qt.Orientation.Vertical, handleWidth=6)
        self._over_time.addWidget(self.series)
        self._over_time.addWidget(lower)
        self._over_time.setCollapsible(0, False)
        self.histograms, self.pair = GridCanvas(session, _("Distributions")), PairPanel(session)
        self.map = PlotCanvas(session, _("Map"), zoomable=True)
        self.map.setToolTip(_("Scroll to zoom, and drag to move."))
        self.sequences = SequencesCanvas(session)
        self.sequences.chosen.connect(self._open_sequence)
        self.sequences.pointed.connect(self._name_sequence)
        self.aligned = TableView(session, _("Aligned to the profile"))
        self.aligned.setHorizontalScrollMode(TableView.ScrollMode.ScrollPerPixel)
        self.aligned.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.aligned.setStyleSheet(f'QTableView {{ font-family: "{fixed}", "DejaVu Sans Mono"; }}')
        self._stack = QStackedLayout()

    def _share_row(self, table_width: int) -> None:
        width = min(max(table_width, _TABLE_WIDTHS[0]), _TABLE_WIDTHS[1])
        self._below.setStretch(0, _ROW_WIDTH - width)
        self._below.setStretch(1, width)

    def choose(self, view: str) -> None:
        self._chosen = view
        self.set_overlay()
        self.renew()

    def _start_afresh(self) -> None:
        self._chosen = "alignment"  # Where the model is no profile, this falls back on time.
        for each in self.buttons.values():  # An unfinished model has no views, and no refresh.
            each.hide()

    def _inputs(self, view: str) -> object:
        """A view of all sequences outlasts the choice of another one."""
        session = self.session
        subject = session.revision if view in OF_ONE_SEQUENCE else _Same(session.scenario)
        return subject, session.settings.notation.first_time

    def refresh(self) -> None:
        scenario, index = self.session.scenario, self.session.sequence_index
        views, first_time = views_of(scenario, index), self.session.settings.notation.first_time
        self._open = view = self._chosen if self._chosen in views else "time"
        for key, each in self.buttons.items():
            each.setVisible(key in views and len(views) > 1)
            each.setChecked(key == view)
        self._results = {key: kept for key, kept in self._results.items() if kept[0] == self._inputs(key)}
        wanted = self._inputs(view)

        def arrived(result: Result) -> None:
            self._results[view] = wanted, result
            self._show(result)

        self.session.jobs.drop(self.lane)
        if result := self._current:
            self._show(result)
        elif view in OF_ONE_SEQUENCE and not len(scenario.sequences[index]):
            self.set_overlay(_("Type some observations above, or sample or import them."))
        elif scenario.first_guess:
            self.set_overlay(
                _("The model is still only a first guess. Press Fit under Learn → Fit to data, then come back.")
            )
        else:
            every = view not in OF_ONE_SEQUENCE or any(series.states is not None for series in scenario.sequences)
            length = 2 * len(scenario.sequences[index]) + 2 * every * sum(map(len, scenario.sequences))
            small = is_small(len(scenario.states), length * scenario.form.width)
            small &= not every or len(scenario.sequences) <= _FEW_SEQUENCES
            self.compute(lambda _progress: work_out(view, scenario, index, first_time), arrived, small=small)

    def kept(self) -> dict[str, Kept]:
        return {
            "part": attribute(self, "_chosen", "alignment", VIEWS),
            "zoom": self.series.kept(),
            "series_scroll": bars(self.series.bar),
            "histograms_scroll": bars(self.histograms.bar),
            "map": self.map.kept(),
            "rows": self.sequences.kept(),
            **self.lists.kept(),
            **self.pair.kept(),
            **selected_row("aligned", self.aligned),
        }

    def release(self) -> None:
        self.session.jobs.drop(self.lane)
        self._results.clear()
        for part in (self.series, self.lists, self.pair, self.sequences):
            part.release()
        self.aligned.clear()
        self.histograms.show_grid(PlotGrid("", []))
        self.map.show_plot(Plot("", "", "", []))

    def figures(self) -> dict[str, Figure]:
        match result := self._current:
            case OverTime(overview, histogram):
                start, end = self.series.in_sight
                variables = self._exported(self.series)
                figures: dict[str, Figure] = {
                    _("Decoded sequence"): lambda palette: Stretch(overview, start, end).plot(palette, variables)
                }
                if overview.decoded.scenario.numeric:
                    figures[_("Posteriors")] = lambda palette: Stretch(overview, start, end).posteriors(palette)
                return figures | ({_("Histogram"): histogram.plot} if histogram else {})
            case Histograms():
                return {_("Distributions"): partial(result.plot, variables=self._exported(self.histograms))}
            case Scatter():
                return {**self.pair.figures()}
            case Track():
                return {_("Map"): result.picture}
            case AllSequences():
                return {_("All sequences"): result.plot}
        return {}

    def tables(self) -> list[Table]:
        if isinstance(result := self._current, Table):
            return [result]
        if isinstance(result, Track):
            return [steps_table([result.decoded], self.session.settings.notation.first_time)]
        return self.lists.tables() if self._open in OVER_TIME else []

    def _exported(self, canvas: GridCanvas) -> range:
        """The variables of a picture: all, or as many as fit, from the first in sight."""
        width = self.session.scenario.form.width
        return range(max(0, min(canvas.first_plot, width - MOST_EXPORTED)), width)

    @property
    def _current(self) -> Result | None:
        made_for, result = self._results.get(self._open, (None, None))
        return result if made_for == self._inputs(self._open) else None

    def _show(self, result: Result) -> None:
        palette, caption = self.session.palette, ""
        self._stack.setCurrentIndex(max(0, list(VIEWS).index(self._open) - 1))  # The first two share a widget.
        self.show_all.setVisible(isinstance(result, OverTime | Track | AllSequences))
        self.show_all.setEnabled(True)
        self.groups.setVisible(len(self.session.scenario.states) > 2 or bool(self.session.scenario.groups))
        self.accuracy.setText(result.accuracy if isinstance(result, OverTime) else "")
        self.accuracy.setVisible(bool(self.accuracy.text()))
        if isinstance(result, Table):
            self._show_aligned(result)
            return
        self._show_legend(result.keys)
        if isinstance(result, OverTime):
            self._show_over_time(result)
        else:
            self.summary.setText(shorten(result.title, 40))
        match result:
            case Histograms():
                self.histograms.show_grid(result.grid(palette))
            case Scatter():
                self.pair.show_scatter(result)
                caption = result.caption
            case Track():
                self.map.show_plot(result.plot(palette))
                caption = result.caption
            case AllSequences():
                self.sequences.show_sequences(result)
                caption = self._sequences_hint(None)
        self.caption.setText(caption)
        self.caption.setVisible(bool(caption))

    def _show_aligned(self, table: Table) -> None:
        self.legend.clear()
        self.legend.setToolTip("")
        self.summary.clear()
        self.groups.hide()
        self.aligned.show_table(table, self.session.settings.notation.digits)
        self.caption.setText(_("Capitals match, lower case is inserted, and a dash is a delete."))
        self.caption.show()

    def _show_over_time(self, result: OverTime) -> None:
        overview = result.overview
        if (width := overview.decoded.scenario.form.width) != self._width:
            self._width = width
            self._over_time.setSizes([1200 if width == 1 else 1700, 1000])
        self.series.show_overview(overview)
        self.histogram.setVisible(result.histogram is not None)
        if result.histogram:
            self.histogram.show_plot(result.histogram.grid(self.session.palette).plots[0])
        count = overview.decoded.n_segments
        self.summary.setText(ngettext("{count:,} segment", "{count:,} segments", count).format(count=count))
        self.lists.show_decoded(overview.decoded)

    def _show_legend(self, keys: Keys) -> None:
        """The commonest groups. Its tip has all that are drawn."""
        palette, named, seen = self.session.palette, keys.named, keys.seen

        def mark(name: str, colour: str) -> str:
            return f'<span style="color:{colour}">●&nbsp;<b>{escape(shorten(name, 20))}</b></span>'

        drawn = {g: mark(keys.grouping.names[g], keys.colour(g, palette)) for g in keys.drawn if g in seen}
        others = [mark(_("the others"), palette.line)] * (len(seen) > len(drawn))
        more = f"&nbsp;&nbsp;&nbsp;+{len(seen) - len(named)}" * (len(seen) > len(named))
        self.legend.setText(" &nbsp; ".join(drawn[group] for group in named) + more)
        self.legend.setToolTip("<br>".join([*drawn.values(), *others]) if more else "")

    def _show_all(self) -> None:
        if self._open in OVER_TIME:
            self.series.show_all()
        elif result := self._current:
            self.sequences.release()
            self._show(result)

    def _sequences_hint(self, index: int | None) -> str:
        if index is None:
            return _("Sorted by likeness. Scroll to zoom, and click a row to open it.")
        return _("Click to open “{name}”.").format(name=shorten(self.session.scenario.sequence_name(index), 40))

    def _name_sequence(self, index: int | None) -> None:
        if isinstance(self._current, AllSequences):
            self.caption.setText(self._sequences_hint(index))

    def _open_sequence(self, index: int) -> None:
        if isinstance(self._current, AllSequences):
            self.session.choose_sequence(index)
            self.choose("time")

    def _group(self) -> None:
        GroupsDialog(self.session, self).open()


class _Same:
    """Equal only for the very same object. Documents compare by value, which is slow."""

    def __init__(self, thing: object) -> None:
        self.thing = thing

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.thing is self.thing
