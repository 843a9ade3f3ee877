"""Commands for profile HMMs: profile builds one, and align lays sequences along it."""

from pathlib import Path

import click

from hmmgui.cli.options import FILE, json_option, scenario_and_data
from hmmgui.cli.output import print_json, print_lines, print_table
from hmmgui.data.readers.alignments import read_alignment
from hmmgui.data.readers.source import Source
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.writing import model_tree, save
from hmmgui.scenario.profile import aligned_rows, background, build_profile, fasta_record, require_profile


@click.command(help=_("Build a profile HMM from a multiple alignment."))
@click.argument("alignment", type=FILE)
@click.option("--threshold", default=0.5, help=_("A column is a match if its share of gaps is below this."))
@click.option("--pseudocount", default=1.0, help=_("Added to the count of every transition and emission."))
@click.option("--to-shares", is_flag=True, help=_("Add the pseudocount after dividing, as Rosalind does."))
@click.option("--alphabet", default="", help=_("The letters, such as ACGT, if not the likely ones."))
@click.option("--encoding", help=_("The file’s encoding, if not UTF-8."))
@click.option("--output", type=FILE, help=_("Save the profile as a scenario."))
@json_option
def profile(
    alignment: Path,
    threshold: float,
    pseudocount: float,
    to_shares: bool,
    alphabet: str,
    encoding: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    from hmmgui.steps.profile.tables import row_table, summary

    with naming(alignment):
        source = Source.of_file(alignment)
        read = read_alignment(source.text(encoding), alphabet, threshold, pseudocount, to_shares=to_shares)
        scenario = build_profile(read, source.title)
    if output:
        save(scenario, output)
    if as_json:
        matches = read.counts.matches.nonzero()[0] + 1
        tree = {"model": model_tree(scenario, spelled=False), "match_columns": matches}
        print_json(tree | {"background": background(scenario), "read": {"notes": [summary(read)]}})
        return
    print_lines([summary(read)])
    if not output:
        print_table(row_table(read, "probabilities"))


@click.command(help=_("Align sequences to a profile, and print them as aligned FASTA."))
@scenario_and_data()
@json_option
def align(scenario: Scenario, as_json: bool) -> None:
    require_profile(scenario)
    with scenario.naming_impossible():
        rows = aligned_rows(scenario, [series.observations for series in scenario.sequences])
    named = [(scenario.sequence_name(index), row) for index, row in enumerate(rows)]
    if as_json:
        print_json({"sequences": [{"name": name, "alignment": row} for name, row in named]})
    else:
        print_lines(fasta_record(name, row) for name, row in named)
