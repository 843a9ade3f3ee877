"""How a number in the explanation finds its cell in whichever trellis is on show."""

from PySide6.QtCore import QObject, Signal

from hmmgui.gui.session import Session


class PlaceLinks(QObject):
    pointed = Signal(object)  # A Place under the mouse, or None.
    followed = Signal(object)  # A Place to go to.


def place_links(session: Session) -> PlaceLinks:
    return session.findChild(PlaceLinks) or PlaceLinks(session)
