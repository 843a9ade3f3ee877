"""Profile HMMs from Python."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from hmmgui.api.arguments import sequences_for
from hmmgui.core.arrays import Array, Floats, Values
from hmmgui.core.sequences import prepare
from hmmgui.data.readers.alignments import read_alignment
from hmmgui.data.readers.source import Source
from hmmgui.files import naming
from hmmgui.scenario import Scenario
from hmmgui.scenario import profile as profiles


def profile(
    alignment: str | PathLike[str] | Iterable[str],
    threshold: float = 0.5,
    pseudocount: float = 1,
    *,
    alphabet: str = "",
    to_shares: bool = False,
) -> Scenario:
    """From an alignment: its file, its text of several lines, or its rows."""

    def build(source: Source) -> Scenario:
        read = read_alignment(source.text(None), alphabet, threshold, pseudocount, to_shares=to_shares)
        return profiles.build_profile(read, source.title)

    if isinstance(alignment, PathLike) or (isinstance(alignment, str) and "\n" not in alignment):
        with naming(alignment):
            return build(Source.of_file(Path(alignment)))
    return build(Source.of_text(alignment if isinstance(alignment, str) else "\n".join(alignment)))


def log_odds(profile: Scenario, sequences: Values) -> Floats:
    """For each sequence, ln P(sequence | profile) − ln P(sequence | background)."""
    return profiles.log_odds(profile, _coded(profile, sequences))


def align(profile: Scenario, sequences: Values) -> list[str]:
    """Equally long rows: capitals match, lower case is inserted, a dash is a delete, and dots pad the inserts."""
    return profiles.aligned_rows(profile, _coded(profile, sequences))


def _coded(profile: Scenario, sequences: Values) -> list[Array]:
    """A string is a sequence of letters."""
    profiles.require_profile(profile)
    given = [sequences] if isinstance(sequences, str) else sequences
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        given = [list(each) for each in given] if any(len(each) > 1 for each in given) else [list(given)]
    data = prepare(profile.model, sequences_for(profile, given))
    return data.split(data.values)
