"""What the import dialog says and shows of a file."""

from hmmgui.data import Dataset
from hmmgui.data.preview import ROWS, Preview
from hmmgui.data.readers.prose import has_han
from hmmgui.data.readers.segmented import is_segmented
from hmmgui.data.summary import observed
from hmmgui.i18n import N_, _
from hmmgui.scenario.characters import words_of
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import shorten

ROLE_NAMES = {
    "column": N_("Observed"),
    "state_column": N_("True state"),
    "sequence_column": N_("Sequence"),
    "time_column": N_("Time"),
    "by": N_("Class"),
    None: N_("Not used"),
}
_OBSERVATIONS = 60


def contents(shown: Preview, undecoded: bool) -> Table:
    """A table's first rows under its roles and headings; else how each sequence begins; else the lines of text."""
    if undecoded:
        return Table.of("", [_("Encoding"), _("text")], [[name, shorten(text, 80)] for name, text in shown.encodings])
    if plan := shown.reader.plan:
        columns, doubtful = plan.sheet.columns, set(shown.doubt[1])
        header = [f"{'?' if each in doubtful else _(ROLE_NAMES[plan.role(each)])} ▾" for each in columns]
        cells = [[each.name, *each.raw.head(ROWS).to_list()] for each in columns]
        return Table("", header, len(cells[0]), lambda row: [shorten(each[row], 30) for each in cells])
    if dataset := shown.dataset:
        header = [_("sequence"), _("length"), _("begins with")]
        return Table("", header, min(ROWS, len(dataset.sequences)), lambda index: _beginning(dataset, index))
    lines: list[list[Entry]] = [[number, shorten(line, 100)] for number, line in enumerate(shown.reader.opening, 1)]
    return Table.of("", [_("line"), _("text")], lines)


def report(shown: Preview) -> str:
    dataset = shown.dataset
    tagged = dataset and dataset.states and shown.reader.unit == "word" and not shown.for_model
    if dataset and tagged and has_han("".join((dataset.symbols or ())[:100])):
        text = _("By word, this makes a tagger. To find the words of a sentence, read by “{choice}”.")
        return shown.summary + "\n" + text.format(choice=_("character, to segment words"))
    if not shown.foreign_states:
        return shown.summary
    text = _("The model does not have these true states, so they are left unknown: {names}.")
    return shown.summary + "\n" + text.format(names=shorten(", ".join(shown.foreign_states), 120))


def question(shown: Preview) -> str:
    """In the dialog's terms, where the reader's own would name the options of a command."""
    role, columns = shown.doubt
    if role == "column":
        return _("Which column is observed? Click the “?” above it.")
    if role == "sequence_column":
        return _("Are these rows several sequences? Above a column marked “?”, choose Sequence or Not used.")
    if "--decimal" in str(shown.problem):
        return _("A number such as 1.120 can be read in two ways. Choose the decimal mark.")
    if role == "time_column" and len(columns) > 1:
        return _("Which column holds the times? Click the “?” above it.")
    if role == "missing":
        return _("Some numbers lie far from the rest. Say under “Extremes” whether they stand for missing values.")
    if role == "time_column" and not columns[0].legible:
        text = _("The times in “{name}” cannot be read, and seem not to be oldest first. Click the “?” above them.")
        return text.format(name=shorten(columns[0].name))
    if role == "time_column" and "--" in str(shown.problem):
        text = _(
            "The times in “{name}” repeat or are out of order. Mark the column that tells the sequences apart as "
            "Sequence, or click the “?” and say how to take the times."
        )
        return text.format(name=shorten(columns[0].name))
    return ""


def _beginning(dataset: Dataset, index: int) -> list[Entry]:
    series = dataset.sequences[index]
    names = ["?" if value is None else str(value) for value in observed(dataset, series.observations[:_OBSERVATIONS])]
    letters = dataset.symbols and max(map(len, names)) == 1
    if is_segmented(dataset) and series.states is not None:
        names = words_of(names, [dataset.states[state] for state in series.states[:_OBSERVATIONS]])
    text = (" " if dataset.words else "" if letters else ", ").join(names)
    return [shorten(series.name, 20) or index + 1, len(series), shorten(text, 50)]
