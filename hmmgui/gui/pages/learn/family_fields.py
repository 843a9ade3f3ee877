"""A fit's choice of family: a box for one variable, and for several a drop-down with a box for each."""

from collections import Counter
from functools import cache, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from hmmgui import limits
from hmmgui.core import FAMILIES
from hmmgui.core.emissions import family_named
from hmmgui.core.emissions.mixture import USUAL_COMPONENTS
from hmmgui.gui.pages.learn.controls import Options, whole_field
from hmmgui.gui.state.kept import Kept, Value, whole
from hmmgui.gui.widgets.controls import plain_tip, row
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.labels import described
from hmmgui.text.numerals import shorten

_MOST_BOXES = 50  # Of more variables, those of one family share a box.


class FamilyFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[QComboBox] = []
        self.popup: Options | None = None
        self._seen: list[tuple[str, str]] = []
        tip = _("How many components each state’s mixture has.")
        self.count = whole_field(_("Number of components"), 1, limits.COMPONENTS.most, USUAL_COMPONENTS, tip)
        self.count.setPrefix(_("Components:") + " ")
        self._sizes: list[int] = []  # Those of the document's mixtures.
        self._row = row(self.count)
        self.setLayout(self._row)

    @property
    def chosen(self) -> list[str | None]:
        """One for each column; None where the data is to decide."""
        return [box.currentData() for box in self.boxes]

    @property
    def components(self) -> int | None:
        """None leaves each of the document's mixtures as it is."""
        self.count.interpretText()
        return None if self.count.isHidden() or self._sizes[:1] == [self.count.value()] else self.count.value()

    def follow(self, scenario: Scenario) -> None:
        """Show the document's own families, whenever those change."""
        columns = [(name, variable.form.family.family) for variable in scenario.variables for name in variable.names]
        if (sizes := [each.form.size for each in scenario.variables if each.form.children]) != self._sizes:
            self._sizes = sizes
            self.count.setValue(sizes[0] if sizes else USUAL_COMPONENTS)
        if columns == self._seen:
            return
        self._seen = columns
        for old in (self.popup, self.popup.button) if self.popup else self.boxes:
            old.hide()
            old.deleteLater()
        box_for = partial(_box, several=len(columns) > 1)
        self.boxes = list(
            map(cache(box_for) if len(columns) > _MOST_BOXES else box_for, (key for _name, key in columns))
        )
        shares = Counter(self.boxes)
        for box in shares:
            box.currentIndexChanged.connect(self._offer_count)
        self._offer_count()
        if len(columns) == 1:
            self.popup = None
            self._row.insertWidget(0, self.boxes[0])
            return
        named = set()
        for number, (box, (name, _key)) in enumerate(zip(self.boxes, columns, strict=True), 1):
            if box not in named:
                named.add(box)
                title = shorten(name, 30) or _("Variable {number}").format(number=number)
                box.setAccessibleName(title if shares[box] == 1 else f"{title}, … ({shares[box]})")
                box.activated.connect(lambda _index, box=box: self._changed(box))
        self.popup = Options(self, *shares)
        self._row.insertWidget(0, self.popup.button)
        self._summarise(self.popup)

    def kept(self, scenario: Scenario) -> dict[str, Kept]:
        def put(value: Value | None) -> None:
            self._seen, self._sizes = [], [0]
            self.follow(scenario)
            for box, key in zip(self.boxes, str(value).split() if value else (), strict=False):
                box.setCurrentIndex(max(0, box.findData(key)))
            if self.popup:
                self._summarise(self.popup)

        def put_count(value: Value | None) -> None:
            self.count.setValue(whole(value, self.count.value()))

        return {
            "families": Kept(lambda: " ".join(key or "automatic" for key in self.chosen), put),
            "components": Kept(lambda: None if self.count.isHidden() else self.count.value(), put_count),
        }

    def _offer_count(self) -> None:
        self.count.setVisible(any(key and family_named(key).children_key for key in self.chosen))

    def _changed(self, box: QComboBox) -> None:
        """A joint family needs a neighbour, so one that is chosen first is given to all columns of numbers."""
        key = box.currentData()
        if key and family_named(key).joint and self.chosen.count(key) == 1:
            for other in self.boxes:
                if (
                    other.currentData() is None
                    or family_named(other.currentData()).support is family_named(key).support
                ):
                    other.setCurrentIndex(box.currentIndex())
        if self.popup:
            self._summarise(self.popup)

    def _summarise(self, popup: Options) -> None:
        titles = _(", ").join(dict.fromkeys(box.currentText() for box in self.boxes))
        popup.button.setText(shorten(titles, 22) + " ▾")
        popup.button.setToolTip(plain_tip(titles))


def _box(current: str, several: bool) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(_("Emission family"))
    box.addItem(_("Automatic"), None)
    for key, family in (FAMILIES | {current: family_named(current)}).items():
        if several or not family.joint or family.children_key or key == current:
            box.addItem(_(family.title), key)
            box.setItemData(box.count() - 1, plain_tip(described(family)), Qt.ItemDataRole.ToolTipRole)
    box.setCurrentIndex(max(box.findData(current), 0))
    return box
