"""Where the visible columns and rows of a trellis lie."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from hmmgui.figures.drawing import Point, text_width
from hmmgui.figures.trellis.scene import Scene
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.rendering import formula_text

NUMBER_SIZE = 14
NAME_SIZE = 13
_HEADER, _FOOTER = 46, 20
_LEAST_ROW, _NATURAL_ROW, _MOST_ROW = 22, 64, 88
_STACKED_ROW = 40
_MATRIX_ROW, _MATRIX_GAP = 17, 38
_LEAST_GAP, _COMPACT_GAP, _NATURAL_GAP, _ROOMY_GAP, _MOST_PITCH = 12, 18, 56, 130, 290
_SHORT_GAP = 36  # Room for a factor such as × 0.7.
_LEAST_DOT_PITCH, _MOST_DOTS = 22, 160
_CLASSROOM_COLUMNS, _CLASSROOM_ROWS = 40, 20


@dataclass(frozen=True)
class Viewport:
    first: int = -1  # The time of the leftmost column.
    count: int | None = None  # Columns across. None: as many as are legible. More than exist: the heat map.
    top: int = 0  # The state of the top row.


class Layout:
    def __init__(self, board: Board, viewport: Viewport, width: float, height: float, scale: float = 1) -> None:
        self.board, self.width, self.height, self.scale = board, width, height, scale
        self.span = range(board.first, board.solution.length)
        self.left = min(_label_width(board) * scale, 0.25 * width)
        self.across = max(1.0, width - self.left - _right_margin(board))
        self.body_top = _HEADER * scale
        body = max(1.0, height - self.body_top - _footer_rows(board) * _FOOTER * scale - 2)
        n, cell = board.solution.n_states, _cell_width(board) * scale
        gap = (_COMPACT_GAP if board.compact and not board.solution.model.silent else _NATURAL_GAP) * scale
        matrix = is_matrix(board)
        gap, least_row = (_MATRIX_GAP * scale, _MATRIX_ROW) if matrix else (gap, _LEAST_ROW)
        body = max(body, least_row * scale)
        # A cell's two numbers stand one above the other, where that brings more times into view.
        self.stacked = False
        if board.beside and board.compact and body / n >= _STACKED_ROW * scale:
            self.stacked = len(self.span) * (cell + gap) > self.across
            if self.stacked:
                lower = _number_width(board.layer) + text_width(board.joint.lstrip(), NUMBER_SIZE)
                cell, gap = (max(_number_width(board.beside), lower) + 8) * scale, min(gap, _LEAST_GAP * scale)
        self.natural = min(len(self.span), max(2, int(self.across / (cell + gap) + 1e-6)))
        # An exercise is shown whole, though its arrows be short.
        least_pitch = cell + (-8 if len(self.span) == 3 else _SHORT_GAP) * scale
        if len(self.span) * least_pitch <= self.across:
            self.natural = len(self.span)
        wanted = max(viewport.count or self.natural, 1)
        count, rows = min(wanted, len(self.span)), max(1, min(n, int(body / (least_row * scale))))
        self.pitch = self.across / count
        self.mode: Literal["numbers", "dots", "heat"] = "heat"
        if wanted <= self.natural or (wanted == count and self.pitch >= cell + _LEAST_GAP * scale):
            self.mode = "numbers"
        elif wanted == count and self.pitch >= _LEAST_DOT_PITCH * scale and count * rows <= _MOST_DOTS:
            self.mode = "dots"
        if self.mode == "heat":
            self.span, rows = range(board.solution.length), n
            count, body = (
                min(count, len(self.span)),
                max(1.0, height - self.body_top - 6 - _alignment_rows(board) * _FOOTER * scale),
            )
            self.pitch, self.row_pitch = self.across / count, body / n
        else:
            self.pitch, self.row_pitch = min(self.pitch, _MOST_PITCH * scale), min(body / rows, _MOST_ROW * scale)
            self.row_pitch = min(self.row_pitch, 26 * scale) if matrix else self.row_pitch
        first = max(self.span.start, min(viewport.first, self.span.stop - count))
        top = max(0, min(viewport.top, n - rows))
        self.viewport = Viewport(first, viewport.count, viewport.top if self.mode == "heat" else top)
        self.times, self.states = range(first, first + count), range(top, top + rows)
        self.body_bottom = self.body_top + rows * self.row_pitch
        self.cell_height = min(max(0.56 * self.row_pitch, min(26 * scale, self.row_pitch - 3)), 42 * scale)
        if self.stacked:
            self.cell_height = min(self.row_pitch - 3, 44 * scale)
        self.cell_width = max(8.0, min(cell, self.pitch - _LEAST_GAP * scale))
        if self.mode == "dots":
            self.cell_width = self.cell_height = min(self.cell_height, 0.5 * self.pitch)

    def x(self, time: float) -> float:
        return self.left + (time - self.times.start + 0.5) * self.pitch

    def y(self, state: float) -> float:
        return self.body_top + (state - self.states.start + 0.5) * self.row_pitch

    def footer_y(self, row: int) -> float:
        return self.body_bottom + (row + 0.5) * _FOOTER * self.scale

    def shows(self, place: Place) -> bool:
        return place.time in self.times and place.state in self.states

    def place_at(self, point: Point) -> Place | None:
        time = self.times.start + math.floor((point[0] - self.left) / self.pitch)
        place = Place(time, self.states.start + math.floor((point[1] - self.body_top) / self.row_pitch))
        return place if self.shows(place) and self.board.has_cell(*place[:2]) else None

    def following(self, scene: Scene) -> Viewport:
        """The smallest scroll that brings a step into view."""
        marks = scene.marks
        solution = self.board.solution
        times = [
            time for arrow in marks.arrows for time in (arrow.time, solution.target_time(arrow.time, arrow.target))
        ]
        times += [] if marks.time is None else [marks.time]
        viewport = self.viewport
        if times and self.mode == "numbers":
            viewport = replace(viewport, first=_scrolled_to_show(self.times, min(times), max(times)))
        elif times and not (min(times) in self.times and max(times) in self.times):
            viewport = replace(viewport, first=times[-1] - len(self.times) // 2)
        moment = range(0) if marks.time is None else range(marks.time, marks.time + 1)
        cell = marks.cell or next(scene.on_path(moment), None) or min(marks.lit, default=None)
        row = cell.state if cell and not cell.layer else marks.row
        if row is not None and self.mode != "heat":
            ends = [end for arrow in marks.arrows if arrow.kind == "used" for end in (arrow.origin, arrow.target)]
            ends += [] if marks.cell else [place.state for place in marks.lit]
            rows = [row, *ends] if max([row, *ends]) - min([row, *ends]) < len(self.states) else [row]
            viewport = replace(viewport, top=_scrolled_to_show(self.states, min(rows), max(rows)))
        return viewport

    @property
    def complete(self) -> bool:
        return len(self.times) == len(self.span) and len(self.states) == self.board.solution.n_states

    def through(self, viewport: Viewport) -> "Layout":
        return Layout(self.board, viewport, self.width, self.height, self.scale)

    def whole(self) -> "Layout":
        """Every time and every state, in as much detail as there is room for."""
        total = self.board.solution.length - self.board.first
        layouts = (self.through(Viewport(count=count)) for count in (None, total, total + 1))
        return next(layout for layout in layouts if layout.complete)

    def zoomed(self, factor: float, x: float) -> Viewport:
        """With `factor` times as many columns, and the one at x staying there."""
        total = self.board.solution.length - self.board.first
        count = min(self.viewport.count or self.natural, total + 1)
        wanted = max(count + 1, round(count * factor)) if factor > 1 else min(count - 1, round(count * factor))
        if factor < 1 and count > self.natural > wanted:
            wanted = self.natural
        wanted = max(min(2, total), min(wanted, total if count < total else total + 1))
        share = min(1.0, max(0.0, (x - self.left) / (self.pitch * len(self.times))))
        first = round(self.times.start + share * (len(self.times) - wanted))
        return Viewport(first, None if wanted == self.natural else wanted, self.viewport.top)


def natural_size(board: Board, scale: float = 1) -> tuple[float, float]:
    """The size that shows all of a small trellis, or a part of a large one."""
    columns, rows = board.solution.length - board.first, min(board.solution.n_states, _CLASSROOM_ROWS)
    columns = columns if columns <= _CLASSROOM_COLUMNS else 8
    across = columns * (_cell_width(board) + (_ROOMY_GAP if columns <= 5 else _NATURAL_GAP))
    labels = _label_width(board)
    height = _HEADER + rows * (_NATURAL_ROW if rows <= 6 else 34) + _footer_rows(board) * _FOOTER + 2
    return math.ceil(max(labels + across + _right_margin(board), 5 * labels) * scale), math.ceil(height * scale)


def is_matrix(board: Board) -> bool:
    """A profile's states stand three to a cell, unless each has two numbers."""
    return bool(board.solution.scenario.profile_length) and board.beside is None


def caption_text(board: Board) -> str:
    return board.joint.join(formula_text(layer.caption) for layer in (board.beside, board.layer) if layer)


def _scrolled_to_show(visible: range, low: int, high: int) -> int:
    return min(max(visible.start, high - len(visible) + 1), low)


def _right_margin(board: Board) -> float:
    """Moves to silent states, and their labels, stand to the right of their column."""
    return 44 if board.solution.model.silent else 4


def _alignment_rows(board: Board) -> int:
    return 2 if board.path is not None and board.solution.scenario.profile_length else 0


def _footer_rows(board: Board) -> int:
    return len(board.footers) + (board.truth is not None) + _alignment_rows(board)


def _label_width(board: Board) -> float:
    names = [*board.solution.scenario.states[:40], *(footer.label for footer in board.footers)]
    captions = [formula_text(layer.caption) for layer in (board.beside, board.layer) if layer]
    widest = max(text_width(name[:60], NAME_SIZE, bold=True) for name in names)
    return min(180, max(68, widest, *(0.9 * text_width(caption, NAME_SIZE) for caption in captions))) + 12


def _cell_width(board: Board) -> float:
    width = _number_width(board.layer) + 22
    if is_matrix(board):
        return width + 4
    return width + _number_width(board.beside) + text_width(board.joint, NUMBER_SIZE) - 8 if board.beside else width


def _number_width(layer: Layer) -> float:
    usual = "0.0" + "0" * layer.notation.digits
    return max(text_width(text, NUMBER_SIZE, bold=True) for text in (usual, *layer.long_texts))
