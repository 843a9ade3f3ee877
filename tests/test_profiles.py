"""Profiles: reading alignments, counting, scoring and aligning."""

import json
import random
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.core.kernels.jit import compiled, interpreted
from hmmgui.data.readers.alignments import is_alignment, read_alignment
from hmmgui.errors import InputError
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.profile import rebuilt
from hmmgui.steps.profile.building import Building
from hmmgui.steps.profile.tables import matrices
from hmmgui.steps.rendering import formula_text

BA10E = ["EBA", "EBD", "EB-", "EED", "EBD", "EBE", "E-D", "EBD"]
BA10G = ["ACDEFACADF", "AFDA---CCF", "A--EFD-FDC", "ACAEF--A-C", "ADDEFAAADF"]
ROWS = ("AC--GTAC", "ACTTG-AC", "A---GTNC")
FORMS = {
    "fasta": ">a\nAC--\nGTAC\n>b\nACTT\nG-AC\n\n>c\nA---\nGTNC\n",
    "a2m": ">a\nAC..GTAC\n>b\nACttG-AC\n>c\nA-..GTNC\n",
    "a3m": ">a\nACGTAC\n>b\nACttG-AC\n>c\nA-GTNC\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\n\na AC..\n#=GR a PP 89..\nb ACtt\nc A-..\n#=GC RF xx..\n\n"
    "a GTAC\nb G-AC\nc GTNC\n//\n",
    "clustal": "CLUSTAL W (1.83) multiple sequence alignment\n\n\na   AC-- 2\nb   ACTT 4\nc   A--- 1\n    *:  \n\n"
    "a   GTAC 6\nb   G-AC 7\nc   GTNC 5\n    * .*\n",
    "muscle": "MUSCLE (3.8) multiple sequence alignment\n\na AC--GTAC\nb ACTTG-AC\nc A---GTNC\n  *   *  *\n",
    "rows": "AC--GTAC\nACTTG-AC\nA---GTNC\n",
    "named rows": "a\tAC--GTAC\nb\tACTTG-AC\nc\tA---GTNC",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_alignment(form):
    alignment = read_alignment(FORMS[form])
    assert (alignment.rows, alignment.letters) == (ROWS, "ACGT")
    assert is_alignment(FORMS[form])


@pytest.mark.parametrize(
    "text",
    [
        ">a\nACGT\n>b\nACGA\n",
        "ACGT\nACGT",
        "well-fed\nwell-led",
        "B-PER\nI-LOC",
        "day,x\n1-Jan,A-B\n2-Jan,B-A",
        ">a\nA-C\n>b\nAG",
    ],
)
def test_ordinary_data_is_not_taken_for_an_alignment(text):
    assert not is_alignment(text)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (["ACGT", "ACG"], {}, "“2” has 3 columns"),
        (["ACGT", "AC7T"], {}, "Line 2: “7”"),
        (["a ACGT", "a ACGT"], {}, "two rows in one block"),
        (["A-", "-C"], {}, "Raise the threshold"),
        (["ACGT", "ACGE"], {"alphabet": "ACGT"}, "“E” in column 4"),
        (["ACGT"], {"pseudocount": float("nan")}, "pseudocount"),
        (["A" * 667], {}, "match columns: 667"),
        (["A" * 10_001], {}, "columns in the alignment"),
        (["# STOCKHOLM 1.0", "a AC", "//", "b AC", "//"], {}, "Line 4: A second alignment"),
    ],
)
def test_a_refusal_names_its_cause(rows, options, cause):
    with pytest.raises(InputError, match=cause):
        hmmgui.profile(rows, **options)


def test_the_shipped_profile_has_the_numbers_of_durbins_book():
    profile = example("globin-profile").load()
    emitted = dict(zip(profile.symbols, profile.model.emitter.table[1] * 27, strict=True))
    assert emitted == pytest.approx(dict.fromkeys(profile.symbols, 1) | {"V": 6, "I": 2, "F": 2})
    assert profile.model.transition[1, 3:6] == pytest.approx([0.1, 0.7, 0.2])
    assert rebuilt(profile, profile.alignment) == profile == from_json(to_json(profile))


def test_rosalinds_profile_has_rows_of_zeros_where_no_path_goes():
    moves, emissions = (
        {row[0]: dict(zip(table.header[1:], row[1:], strict=True)) for row in table}
        for table in matrices(hmmgui.profile(BA10E, 0.289, 0).alignment)
    )
    assert (moves["S"]["M1"], moves["M1"]["M2"], moves["M1"]["D2"], moves["M3"]["E"]) == (1, 0.875, 0.125, 1)
    assert list(emissions["M3"].values()) == pytest.approx([1 / 7, 0, 0, 5 / 7, 1 / 7])
    assert not any([*moves["I0"].values(), *moves["E"].values(), *emissions["I1"].values()])


def test_rosalinds_pseudocount_is_added_to_shares():
    profile = hmmgui.profile(BA10G, 0.4, 0.01, alphabet="ABCDEF", to_shares=True)
    assert profile.model.transition[1, 3:6] == pytest.approx(np.array([0.01, 0.81, 0.21]) / 1.03)
    path = hmmgui.viterbi(profile, list("AEFDFDC")).path
    assert " ".join(profile.states[state] for state in path) == "M1 D2 D3 M4 M5 I5 M6 M7 M8"
    assert hmmgui.align(profile, "AEFDFDC") == ["A--EFdFDC"]


def test_the_steps_give_the_models_own_numbers():
    profile = hmmgui.profile(BA10G, 0.4)
    steps = {step.title: step for step, _focus in Building(profile.alignment)}
    assert "Column 6 is an insert" in steps
    assert "M1 → D2 → D3 → M4 → M5 → I5 → M6 → M7 → M8" in steps["The path of “3”"].sentence
    assert formula_text(steps["The probabilities of M1"].lines[1].right) == "= ( 4 + 1 ) / 8 = 0.625"
    results = [line.sides[-1] for step in steps.values() for line in step.lines if step.phase == "probabilities"]
    assert [float(each.text) for each in results] == pytest.approx([profile.value(e.source) for e in results], 1e-3)


def test_another_threshold_keeps_the_users_sequences():
    profile = hmmgui.profile(BA10G, 0.4)
    profile = replace(profile, sequences=(profile.series(list("AEF")),))
    after = rebuilt(profile, replace(profile.alignment, threshold=0.5, letters="ACDEF"))
    assert (after.profile_length, after.observed(after.sequences[0])) == (9, list("AEF"))


@pytest.mark.parametrize(("mode", "width"), [(interpreted, 3), (compiled, 90)])
def test_a_batch_aligns_each_sequence_along_a_best_path(mode, width):
    generator = random.Random(1)
    profile = hmmgui.profile(["".join(generator.choices("AACGT-", k=width)) for _row in range(7)], pseudocount=0.3)
    sequences = [generator.choices([*"ACGT" * 3, None], k=generator.randint(1, width + 9)) for _each in range(70)]
    with mode():
        rows = hmmgui.align(profile, sequences)
    assert len(set(map(len, rows))) == 1
    for sequence, row in zip(sequences, rows, strict=True):
        assert [each.upper() for each in row if each.isalpha()] == [each or "N" for each in sequence]
        path, column = [], 0
        for each in row.replace(".", ""):
            column += not each.islower()
            path.append(f"{'I' if each.islower() else 'D' if each == '-' else 'M'}{column}")
        with mode() if mode is compiled else nullcontext():
            best = hmmgui.viterbi(profile, sequence).log_probability
        assert hmmgui.path_log_probability(profile, sequence, path) == pytest.approx(best, abs=1e-9)


def test_the_commands_build_score_and_align(run, tmp_path):
    source, model = tmp_path / "rows.aln", tmp_path / "profile.json"
    source.write_text(FORMS["clustal"])
    assert "Match columns: 6" in run("profile", source, "--output", model).output
    first = json.loads(run("score", model, "--json").output)["sequences"][0]
    background = {"A": 6, "C": 6, "G": 4, "T": 5}
    null = sum(np.log(background[letter] / 21) for letter in "ACGTAC")
    assert first["log_odds"] == pytest.approx(first["log_likelihood"] - null)
    assert json.loads(run("decode", model, "--json").output)["sequences"][1]["alignment"].count(".") == 0
    assert run("align", model).output.startswith(">a\nAC")
    assert "not a profile" in run("align", example().path).output


def test_globins_score_above_their_shuffled_copies(shared):
    profile, generator = hmmgui.profile(shared / "data/globins4.sto"), random.Random(1)
    records = (shared / "data/globins45.fa").read_text().split(">")[1:]
    real = ["".join(record.splitlines()[1:]) for record in records]
    shuffled = ["".join(generator.sample(each, len(each))) for each in real]
    assert hmmgui.log_odds(profile, real).min() > 0 > hmmgui.log_odds(profile, shuffled).max()
    assert len(to_json(profile).splitlines()) < 1000
