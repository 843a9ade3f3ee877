"""The dialog in which states are put into groups."""

from dataclasses import replace
from itertools import count

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QDialog, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.i18n import _


class GroupsDialog(QDialog):
    """Each change is an edit at once, so the page behind shows it and Undo takes it back."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle(_("Groups of states"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.states = QTreeWidget()
        self.states.setRootIsDecorated(False)
        self.states.setUniformRowHeights(True)
        self.states.setAccessibleName(_("Groups of states"))
        self.states.setHeaderLabels([_("state"), _("group")])
        self.states.setColumnWidth(0, 180)
        self.states.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.states.addTopLevelItems([QTreeWidgetItem([name]) for name in session.scenario.states])
        self.states.itemSelectionChanged.connect(self._enable)
        self.name = QLineEdit()
        self.name.setAccessibleName(_("The group’s name"))
        self.group = button(
            _("Group"), lambda: self._put(self.name.text().strip() or self.name.placeholderText()), role="primary"
        )
        self.group.setDefault(True)
        self.ungroup = button(_("Ungroup"), lambda: self._put(""))
        hint = label(
            _("Click the states to show and export as one, and name them. The model does not change."),
            "muted",
            wrap=True,
        )
        naming = row(label(_("The group’s name")), self.name, self.group, self.ungroup)
        layout = column(hint, self.states, naming, row(None, button(_("Close"), self.accept)), spacing=10)
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self.resize(460, 420)
        self.name.setFocus()  # With the focus, the list's first row would look chosen.
        self._show_groups()

    def _put(self, group: str) -> None:
        chosen = {item.text(0): group for item in self.states.selectedItems()}
        groups = {state: name for state, name in {**self._session.scenario.groups, **chosen}.items() if name}
        self._session.edit(_("Group states"), lambda now: replace(now, groups=groups))
        self.states.clearSelection()
        self.name.clear()
        self._show_groups()

    def _show_groups(self) -> None:
        scenario = self._session.scenario
        for index, state in enumerate(scenario.states):
            if item := self.states.topLevelItem(index):
                item.setText(1, scenario.groups.get(state, ""))
        names = (_("Group {number}").format(number=number) for number in count(1))
        self.name.setPlaceholderText(next(name for name in names if name not in scenario.grouping.names))
        self._enable()

    def _enable(self) -> None:
        chosen = self.states.selectedItems()
        self.group.setEnabled(bool(chosen))
        self.ungroup.setEnabled(any(item.text(1) for item in chosen))
