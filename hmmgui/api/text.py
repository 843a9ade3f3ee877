"""Word segmentation from Python."""

from collections.abc import Iterable

from hmmgui.core import viterbi_many
from hmmgui.data import attach
from hmmgui.data.readers.segmented import read_lines, read_spaced
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning import Fit, fit
from hmmgui.learning.segmenter import words_along
from hmmgui.scenario import Scenario


def fit_segmenter(corpus: str | Iterable[str | Iterable[str]]) -> Fit:
    """From sentences: lines with spaces between their words, or lists of words."""
    sentences = corpus.splitlines() if isinstance(corpus, str) else corpus
    return fit(read_spaced(each if isinstance(each, str) else " ".join(each) for each in sentences))


def segment(segmenter: Scenario, text: str | Iterable[str]) -> list[str] | list[list[str]]:
    """The words of a text, or a list of them for each of several lines."""
    if not isinstance(segmenter, Scenario) or not segmenter.is_segmenter:
        raise InputError(_("This model does not divide text into words. Learn one from a corpus (--segment)."))
    lines = attach(segmenter, read_lines([text] if isinstance(text, str) else text))
    filled = [series.observations for series in lines.sequences if len(series)]
    paths = iter(viterbi_many(segmenter.model, filled) if filled else ())
    words = [words_along(lines, series, next(paths).path) if len(series) else [] for series in lines.sequences]
    return words[0] if isinstance(text, str) else words
