"""The right-hand side: tabs, observations, the open page's view, the transport and the explanation."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedLayout, QWidget

from hmmgui.gui.pages import PAGES, Page, view_class
from hmmgui.gui.pages.view import View
from hmmgui.gui.panels.explanation import ExplanationPanel
from hmmgui.gui.panels.observations.bar import ObservationBar
from hmmgui.gui.shell.numbers_menu import NumbersButton
from hmmgui.gui.shell.overlay import Overlay
from hmmgui.gui.shell.splitter import GrowingSplitter
from hmmgui.gui.shell.tabs import Tabs
from hmmgui.gui.shell.transport import Transport
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, card, column, label, row
from hmmgui.gui.widgets.folding import FoldingButtons
from hmmgui.gui.widgets.tab_order import follow_layout
from hmmgui.i18n import _

if TYPE_CHECKING:
    from hmmgui.gui.shell.practice.panel import PracticePanel

LARGE_CELLS = 250_000  # Of the trellis and the transitions together.
_LONGEST_HOMEWORK = 100  # Steps, in all sequences together.
_LOW = 510  # Pixels.
# This page shows a profile being counted, where the document has an alignment.
_BUILDING = replace(PAGES["baum-welch"], needs="nothing", observations=False, least_height=190)


class Stage(QWidget):
    page_changed = Signal()
    view: View

    def __init__(self, session: Session, first_page: str) -> None:
        super().__init__()
        self._session = session
        self._views: dict[type[View], View] = {}
        self._has_shown = False  # Whether the view has shown this document on this page.
        self._describing = True
        self.practice: PracticePanel | None = None
        self.page: Page = PAGES[first_page]
        self._collector = QTimer(self, singleShot=True, interval=0)
        self._collector.timeout.connect(session.jobs.collect_garbage)
        self._build()
        self.tabs.chosen.connect(self.open)
        session.page_requested.connect(self.open)
        session.page_expected.connect(lambda key: self._view_of(PAGES[key]))
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._follow_alignment)
        session.settled.connect(self.tabs.start_afresh)
        session.settled.connect(self.show_saved_data)
        session.revised.connect(self._refresh)
        session.blocked.connect(self._refresh)
        session.restyled.connect(self._restyle)
        session.changed.connect(self._arrange)
        for result in list(session.results.values()):  # Their jobs may be running, and need a view to report to.
            self._view_of(PAGES[result.asked_on])
        self.open(first_page)

    def _build(self) -> None:
        session = self._session
        self.tabs = Tabs()
        self.practise = button(
            _("Practise"), self._toggle_practice, _("Hide each next value, and work it out yourself"), "quiet"
        )
        self.practise.setCheckable(True)
        self.tools = FoldingButtons(NumbersButton(session), self.practise)
        top = row(self.tabs, None, self.tools, spacing=2)
        self._top = card(top)
        top.setContentsMargins(8, 5, 8, 5)
        self.observations = ObservationBar(session)
        self._holder = QWidget()
        self._holder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack = QStackedLayout(self._holder)
        self.overlay = Overlay(self._holder)
        self.transport = Transport(session)
        tip = _("Count the profile from its alignment, in place of Baum-Welch")
        self.from_alignment = button(_("From the alignment"), self._follow_alignment, tip, "quiet")
        self.from_alignment.setCheckable(True)
        self.from_alignment.setChecked(True)
        pages = row(self.tabs.pages, self.from_alignment)
        pages.setStretch(0, 1)
        self._bars = column(pages, self.observations, spacing=4)
        self._upper = upper = column(self._bars, self._holder, self.transport, spacing=4)
        upper.setStretchFactor(self._holder, 1)
        self.explanation = ExplanationPanel(session)
        self.description = label(role="muted", wrap=True)
        self._lower = column(self.explanation, self.description, spacing=2)
        self._lower.setStretchFactor(self.explanation, 1)
        self._lower_card = card(self._lower)
        self._splitter = splitter = GrowingSplitter(card(upper), self._lower_card)
        # After the layouts have settled, since the text's height depends on its width.
        self._measuring = QTimer(self, singleShot=True, interval=0)
        self._measuring.timeout.connect(self._make_room)
        self.explanation.document().documentLayout().documentSizeChanged.connect(lambda: self._measuring.start())
        layout = column(self._top, splitter, spacing=8)
        layout.setStretchFactor(splitter, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def open(self, key: str) -> None:
        another, self.page = key != self.page.key, self._page_for(key)
        for view in self._views.values():
            view.page = ""
        self._session.show_preview(None)
        self._session.explain(None)
        if another:
            self._describing = False
            self._release_hidden_views()
        self.view = self._view_of(self.page)
        self.view.page = key
        self._has_shown = False
        self._stack.setCurrentWidget(self.view)
        self.transport.follow(self.view.player)
        self._arrange()
        self._divide_afresh()
        self._refresh()
        follow_layout(self)
        if self.practice:
            self.practice.follow(self.view)
        self.page_changed.emit()

    def show_saved_data(self) -> None:
        """A saved analysis opens on its results in place of Forward. A description or a lesson is for teaching."""
        scenario, sequences = self._session.scenario, self._session.scenario.sequences
        teaches = scenario.description or scenario.lesson or self._session.settings.practising
        read = scenario.transform or any(series.times is not None for series in sequences)
        is_data = (read or sum(map(len, sequences)) > _LONGEST_HOMEWORK) and not scenario.open_vocabulary
        if self._session.path and self.page.key == "forward" and is_data and not teaches:
            self.open("compare" if scenario.is_class else "data")

    def _page_for(self, key: str) -> Page:
        building = key == _BUILDING.key and self._session.scenario.alignment and self.from_alignment.isChecked()
        return _BUILDING if building else PAGES[key]

    def _follow_alignment(self) -> None:
        if self._page_for(self.page.key) is not self.page:
            self.open(self.page.key)

    def _release_hidden_views(self) -> None:
        if self._session.jobs.holds_large:
            self._session.jobs.holds_large = False
            for view in self._views.values():
                if not view.page:
                    view.release()
            self._session.jobs.collect_garbage()

    def _view_of(self, page: Page) -> View:
        kind = view_class(page.key)
        if page is _BUILDING:
            from hmmgui.gui.pages.learn.building import BuildingView

            kind = BuildingView
        if kind not in self._views:
            self._views[kind] = view = kind(self._session)
            view.overlay_changed.connect(self._update_overlay)
            view.player.moved.connect(self._stop_describing)
            self._stack.addWidget(view)
            if view.chooser:
                self._upper.insertWidget(0, view.chooser)
                view.chooser.hide()
        return self._views[kind]

    @property
    def current(self) -> bool:
        """Whether what the view shows belongs to the document as it stands."""
        return self.overlay.isHidden()

    def toggle_description(self) -> None:
        self._describing = not self._describing
        self._arrange()
        self._divide_afresh()

    def _stop_describing(self) -> None:
        if self._describing:
            self.toggle_description()

    def _obstacle(self) -> str:
        session, page = self._session, self.page
        if page.needs != "nothing" and session.scenario.review.problems:
            return session.scenario.review.problems[0].message
        if page.observations and session.typing_problem:
            return session.typing_problem
        if page.needs == "sequence" and not session.series:
            return _("Type some observations above, or sample or import them.")
        return ""

    def _refresh(self) -> None:
        states = len(self._session.scenario.states)
        self._session.jobs.holds_large |= states * (states + len(self._session.series or ())) > LARGE_CELLS
        self.view.refusal, self.view.waiting = self._obstacle(), False
        self.view.player.held = bool(self.view.refusal)
        if self.view.refusal:
            self._session.jobs.drop(self.view.lane)
        else:
            self.view.refresh()
        self._update_overlay()

    def _update_overlay(self) -> None:
        problem = self._obstacle() or self.view.refusal
        self.view.setEnabled(not self._obstacle())  # Otherwise keys would still reach it.
        self.transport.setEnabled(not problem and not self.view.waiting)
        self.transport.caption.setVisible(not problem)
        if problem:
            self.view.player.pause()
        if problem or self.view.waiting:
            self._session.explain(None)
            self.overlay.cover(problem or ("" if self._has_shown else _("Computing…")), opaque=not self._has_shown)
        else:
            if self._session.jobs.holds_large and not self.overlay.isHidden():
                self._collector.start()  # Once the new result has replaced the old.
            self._has_shown = True
            self.overlay.hide()

    def _start_afresh(self) -> None:
        self._has_shown, self._describing = False, True
        self._divide_afresh()
        self.from_alignment.setChecked(True)
        self.view.player.pause()
        for view in self._views.values():
            if not view.page:
                view.release()

    def _restyle(self) -> None:
        self._arrange()
        self._refresh()

    def _make_room(self) -> None:
        besides = self._lower_card.height() - self.explanation.height()
        self._splitter.make_room(besides + self.explanation.text_height)

    def _divide_afresh(self) -> None:
        self._splitter.reset()
        self._measuring.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_bars()
        self._divide_afresh()

    def _arrange_bars(self) -> None:
        """In a low stage, as under a lesson, the choice of page shares a row with the observations."""
        folded = self.height() < _LOW and self.page.observations
        self.tabs.mark(self.page.key, folded=folded)
        self._bars.setDirection(QBoxLayout.Direction.LeftToRight if folded else QBoxLayout.Direction.TopToBottom)
        self._bars.setStretchFactor(self.observations, int(folded))

    def _toggle_practice(self) -> None:
        self._session.configure(practising=not self._session.settings.practising)

    def _arrange(self) -> None:
        settings, page, text = self._session.settings, self.page, self._session.scenario.description
        self._holder.setMinimumHeight(page.least_height)
        self._arrange_bars()
        self._top.setVisible(not settings.presenting)
        self.tabs.pages.setVisible(not settings.presenting)
        for view in self._views.values():
            if view.chooser:
                view.chooser.setVisible(bool(view.page) and not settings.presenting)
        self.observations.setVisible(page.observations and not settings.presenting)
        self.transport.setVisible(page.stepped)
        aligned = page.key == _BUILDING.key and self._session.scenario.alignment is not None
        self.from_alignment.setVisible(aligned and not settings.presenting)
        self._lower_card.setVisible(page.stepped)
        lowest = self._lower if page.stepped else self._upper
        if lowest.indexOf(self.description) < 0:
            lowest.addWidget(self.description)
        self.description.setText(text)
        self.description.setVisible(
            self._describing and bool(text) and not (settings.presenting or settings.practising)
        )
        self.practise.setChecked(settings.practising)
        if settings.practising and self.practice is None and self._views:
            from hmmgui.gui.shell.practice.panel import PracticePanel

            self.practice = PracticePanel(self._session, self.view)
            self._lower.insertWidget(1, self.practice)
            follow_layout(self)
        if self.practice:
            self.practice.setVisible(settings.practising)
        self._measuring.start()
