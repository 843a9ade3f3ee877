"""A page of headings, prose, tables, figures and worked steps, as HTML."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

from hmmgui.export.tables import to_html
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Plot
from hmmgui.i18n import _, language
from hmmgui.steps.rendering import JOINER, step_html
from hmmgui.steps.step import Step
from hmmgui.table import Table, entry_text, text_width

_MOST_ROWS, _MOST_COLUMNS = 120, 20
_PAGE_CHARACTERS, _PADDING = 96, 3

# Only what both a browser and Qt's rich text understand; Qt ignores the rest.
STYLE = f"""
body {{ font-family: system-ui, sans-serif; color: {LIGHT.ink}; background: {LIGHT.paper}; }}
body {{ max-width: 900px; margin: auto; padding: 16px; }}
h2 {{ margin-top: 26px; }}
.caption {{ margin-bottom: 4px; font-weight: bold; }}
th {{ color: {LIGHT.muted}; border-bottom: 1px solid {LIGHT.line}; }}
.numbers {{ overflow-x: auto; }}
.numbers td {{ text-align: center; border-bottom: 1px solid {LIGHT.faint}; padding: 3px 10px; }}
.step {{ margin-top: 14px; break-inside: avoid; }}
svg, img {{ max-width: 100%; height: auto; }}
"""


@dataclass(frozen=True)
class Heading:
    text: str


Block = Heading | str | Table | Drawing | Plot | Step
Embed = Callable[[Drawing | Plot], str]  # A figure's markup.


@dataclass(frozen=True)
class Article:
    title: str
    blocks: Sequence[Block]
    digits: int = 4
    most_rows: int = _MOST_ROWS

    def html(self, embed: Embed) -> str:
        title, body = escape(self.title), "\n".join(self.parts(embed)).replace(JOINER, "")
        return (
            f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">'
            f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{STYLE}</style></head>\n'
            f"<body>{body}</body></html>\n"
        )

    def fragment(self, embed: Embed) -> str:
        """The blocks alone, for a page that has its own style."""
        return "<div>" + "\n".join(self._block(block, embed) for block in self.blocks).replace(JOINER, "") + "</div>"

    def parts(self, embed: Embed) -> Iterator[str]:
        """The body in pieces that a page break should not divide: a heading goes with what follows it."""
        part = f"<h1>{escape(self.title)}</h1>"
        for block in self.blocks:
            part += self._block(block, embed)
            if part and not isinstance(block, Heading):
                yield part
                part = ""

    def _block(self, block: Block, embed: Embed) -> str:
        match block:
            case Heading():
                return f"<h2>{escape(block.text)}</h2>"
            case str():
                return f"<p>{escape(block)}</p>" if block else ""
            case Step():
                return f'<div class="step">{step_html(block, LIGHT, 11)}</div>'
            case Table():
                return self._table(block)
            case _:
                return f"<p>{embed(block)}</p>"

    def _table(self, table: Table) -> str:
        corner, note = self.corner(table)
        strips = (f'<div class="numbers">{to_html(strip, self.digits)}</div>' for strip in self._strips(corner))
        html = f'<p class="caption">{escape(table.title)}</p>' + "".join(strips)
        return f"{html}<p>{note}</p>" if note else html

    def _strips(self, table: Table) -> Iterator[Table]:
        """As many columns as fit across a page, each time with the first. Qt would break the numbers to fit more."""
        rows = [list(row) for row in table]
        widths = [
            _PADDING + max(text_width(entry_text(entry, self.digits)) for entry in column)
            for column in zip(table.header, *rows, strict=False)
        ]
        groups: list[list[int]] = [[0]]
        for column in range(1, len(widths)):
            if len(groups[-1]) > 1 and sum(widths[k] for k in (*groups[-1], column)) > _PAGE_CHARACTERS:
                groups.append([0])
            groups[-1].append(column)
        for group in groups:
            yield Table.of("", [table.header[k] for k in group], [[row[k] for k in group] for row in rows])

    def corner(self, table: Table) -> tuple[Table, str]:
        """As much of a table as suits a page, and a sentence if that is not all."""
        rows, columns = min(table.length, self.most_rows), min(len(table.header), _MOST_COLUMNS)
        if (rows, columns) == (table.length, len(table.header)):
            return table, ""
        corner = replace(table, header=table.header[:columns], length=rows, row=lambda k: table.row(k)[:columns])
        note = _(
            "These are {rows} of {all_rows:,} rows and {columns} of {all_columns:,} columns. Export the table for all."
        )
        return corner, note.format(rows=rows, all_rows=table.length, columns=columns, all_columns=len(table.header))
