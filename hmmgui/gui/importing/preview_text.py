"""What the import dialog says and shows of a file."""

from hmmgui.data import Dataset
from hmmgui.data.preview import Preview
from hmmgui.i18n import _, ngettext
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import exact_text, shorten

_ROWS = 100
_OBSERVATIONS = 60


def contents(shown: Preview) -> Table:
    """A table's first rows; else how each sequence begins; else the lines that could not be read."""
    if sheet := shown.reader.sheet:
        columns = sheet.columns
        header = [shorten(column.name, 30) for column in columns]
        return Table("", header, len(columns[0].sample), lambda row: [shorten(each.sample[row]) for each in columns])
    if dataset := shown.dataset:
        header = [_("sequence"), _("length"), _("begins with")]
        return Table("", header, min(_ROWS, len(dataset.sequences)), lambda index: _beginning(dataset, index))
    lines: list[list[Entry]] = [[number, shorten(line, 100)] for number, line in enumerate(shown.reader.opening, 1)]
    return Table.of("", [_("line"), _("text")], lines)


def summary(shown: Preview) -> str:
    dataset = shown.dataset
    assert dataset is not None
    sequences, length, symbols, states = len(dataset.sequences), dataset.length, dataset.symbols, dataset.states
    counts = [
        (ngettext("{count:,} sequence", "{count:,} sequences", sequences), sequences),
        (ngettext("{count:,} observation", "{count:,} observations", length), length),
        (ngettext("{count:,} symbol", "{count:,} symbols", len(symbols or ())), len(symbols or ())),
        (ngettext("{count:,} true state", "{count:,} true states", len(states)), len(states)),
        (_("{count:,} missing"), shown.missing),
    ]
    lines = [" · ".join(text.format(count=count) for text, count in counts if count)]
    if shown.foreign_states:
        text = _("The model does not have these true states, so they are left unknown: {names}.")
        lines.append(text.format(names=shorten(", ".join(shown.foreign_states), 120)))
    return "\n".join(lines)


def _beginning(dataset: Dataset, index: int) -> list[Entry]:
    series = dataset.sequences[index]
    values = series.observations[:_OBSERVATIONS].tolist()
    if dataset.symbols is None:
        text = ", ".join("?" if value != value else exact_text(value) for value in values)
    else:
        names = ["?" if code < 0 else dataset.symbols[code] for code in values]
        text = (" " if dataset.words else "" if max(map(len, names)) == 1 else ", ").join(names)
    return [shorten(series.name, 20) or index + 1, len(series), shorten(text, 50)]
