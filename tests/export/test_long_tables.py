"""Long tables are written by columns, and must say what a row at a time would."""

import csv
import io
import json
import re
import tracemalloc
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from click.testing import CliRunner

import hmmgui
from hmmgui.cli import commands
from hmmgui.cli.output import Exp, print_json, print_table
from hmmgui.columns import Coded, Probabilities, entries_of
from hmmgui.core import compiled
from hmmgui.data.segments import decode, segments_table, steps_table
from hmmgui.export.column_text import aligned_lines
from hmmgui.export.tables import csv_pieces, to_csv, to_html, to_latex, to_markdown
from hmmgui.files import write_bytes
from hmmgui.paths import SCENARIOS
from hmmgui.progress import Cancelled, Progress
from hmmgui.scenario import Series
from hmmgui.scenario.observed import observed_texts
from hmmgui.table import Table, entry_text

LENGTH = 12_000
NAMES = ["=1+1", "@a", "-x", "01", "NA", "a,b", 'say "no"', "two\nlines", "tab\there", "晴天", " ", "-", "7", None]


def awkward_floats(seed):
    random = np.random.default_rng(seed)
    edges = [
        0,
        1,
        -1,
        0.07465,
        0.1234565,
        0.9999995,
        99999.95,
        999999.5,
        1234567.5,
        1e-4,
        9.999995e-5,
        1e-5,
        1e11,
        1e15,
    ]
    edges += [1e16, 1e300, 5e-324, np.inf, -np.inf, np.nan, 2.5e-7, 1e5, 1e6, 123456789012.5]
    wide = random.normal(size=LENGTH // 2) * 10.0 ** random.integers(-12, 14, LENGTH // 2)
    return np.concatenate([edges, wide, random.normal(size=LENGTH).round(7)])[:LENGTH]


def awkward_logs(seed):
    far = -(10 ** np.random.default_rng(seed).uniform(-3, 18, LENGTH // 2))
    with np.errstate(all="ignore"):
        return np.concatenate([np.log(np.abs(np.nan_to_num(awkward_floats(seed)[: LENGTH // 2], posinf=1))), far])


def table_of(*columns):
    def part(column, rows):
        if isinstance(column, Coded):
            return replace(column, codes=column.codes[rows])
        return replace(column, logs=column.logs[rows]) if isinstance(column, Probabilities) else column[rows]

    header = list("abcdefghijkl"[: len(columns)])
    table = Table.of_columns("", header, LENGTH, lambda *rows: [part(each, slice(*rows)) for each in columns])
    assert table.long_columns
    return table


def by_rows(table):
    return Table.of(table.title, table.header, list(table))


def cells(table, delimiter=","):
    """polars spells 1e-05 as 0.00001, and 1e-07 as 1e-7."""
    rows = csv.reader(io.StringIO(to_csv(table, delimiter)), delimiter=delimiter)
    return [[float(x) if "e-" in x or x.lstrip("-").startswith("0.0000") else x for x in row] for row in rows]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_csv_has_the_same_cells(delimiter):
    codes = np.arange(LENGTH) % len(NAMES) - 1
    times = np.datetime64("1999-12-31T23:00:01.250") + np.arange(LENGTH) * 3_600_000
    table = table_of(
        np.arange(LENGTH) - 5,
        Coded(codes, NAMES, named=True),
        Coded(codes, NAMES),
        awkward_floats(0),
        Probabilities(awkward_logs(1), 4, as_numbers=True),
        *(times.astype(f"M8[{unit}]") for unit in ("M", "D", "m", "s", "ms", "us")),
    )
    found, expected = cells(table, delimiter), cells(by_rows(table), delimiter)
    assert found[2][1:3] == ["'=1+1", "'=1+1"]
    for ours, theirs in zip(found, expected, strict=True):
        if ours[4] != theirs[4]:  # A half in the fourteenth digit may go either way.
            assert float(ours[4]) == pytest.approx(float(theirs[4]), rel=1e-12, abs=0)
        assert ours[:4] + ours[5:] == theirs[:4] + theirs[5:]


def test_tiny_probabilities_land_in_their_own_cells_among_quoted_names():
    random, names = np.random.default_rng(0), Coded(np.arange(LENGTH) % len(NAMES), NAMES)
    first, second, last = (
        Probabilities(random.choice([-np.inf, np.nan, 0, -800, -12345.6, -1e17], LENGTH), 4, as_numbers=True)
        for _column in range(3)
    )
    table = table_of(first, names, second, names, last)
    assert cells(table) == cells(by_rows(table))


@pytest.mark.parametrize("digits", [1, 4, 6, 8])
def test_what_is_nearly_one_is_written_by_columns_as_by_rows(digits):
    random = np.random.default_rng(digits)
    gaps = random.choice([-1, 1], LENGTH) * 10 ** random.uniform(-11, -0.5, LENGTH)
    gaps[:40] = np.outer([-5, 5, -4, 1], 10.0 ** -np.arange(2, 12)).ravel()
    columns = [1 + gaps, Probabilities(np.log1p(gaps), digits)]
    with compiled():
        lines = aligned_lines(columns, LENGTH, [0, 0], digits, {}).decode().splitlines()
    assert [line.split() for line in lines] == [
        [entry_text(entry, digits) for entry in row] for row in zip(*map(entries_of, columns), strict=True)
    ]
    assert not any("1" in line.split() for line, gap in zip(lines, gaps, strict=True) if abs(gap) > 2e-9)


@pytest.mark.parametrize("write", [to_markdown, to_latex, to_html])
def test_no_format_rounds_a_probability_to_one(write):
    assert re.findall(r"\d[.\d]*", write(Table.of("", ["p"], [[0.99996], [1 - 1e-15]])))[-2:] == ["0.99996", "1"]


def test_text_is_the_same_to_the_letter(capsys):
    names = Coded(np.arange(LENGTH) % len(NAMES), NAMES)
    table = table_of(
        np.arange(LENGTH) - 5, names, awkward_floats(2), Probabilities(awkward_logs(3), 6), np.arange(LENGTH)
    )
    with compiled():
        print_table(table)
    found = capsys.readouterr().out.splitlines()
    print_table(by_rows(table))
    assert found == capsys.readouterr().out.splitlines()


def test_a_long_table_of_many_sequences_prints_each_under_its_name(tmp_path):
    scenario = long_casino([1, 14_000, 2, 3])

    def printed(*indices):
        hmmgui.save(replace(scenario, sequences=tuple(scenario.sequences[k] for k in indices)), tmp_path / "s.json")
        output = CliRunner().invoke(commands, ["table", "posterior", str(tmp_path / "s.json")]).output
        return [line.split() for line in re.sub(r"Sequence \d", "Sequence", output).splitlines()]

    assert printed(0, 1, 2, 3) == [line for k in range(4) for line in printed(k)]


def test_json_keeps_an_exponent_of_any_size(capsys):
    print_json({"values": Exp(np.full((200_000, 1), -1e30))})
    assert f"e{int(-1e30 / np.log(10))}]" in capsys.readouterr().out[:100]


def test_json_has_the_same_numbers(capsys):
    logs = np.tile(np.column_stack([awkward_logs(4), awkward_logs(5)[::-1]]), (14, 1))
    print_json({"logs": logs, "long": Exp(logs), "short": Exp(logs[:LENGTH])})
    tree = json.loads(capsys.readouterr().out, parse_float=Decimal)
    assert np.array_equal(np.array(tree["logs"], float), np.where(np.isfinite(logs), logs, np.nan), equal_nan=True)
    for ours, theirs in zip(np.ravel(tree["long"][-LENGTH:]), np.ravel(tree["short"]), strict=True):
        ours, theirs = (f"{Decimal(each):.15e}".split("e") for each in (ours, theirs))
        assert float(ours[0]) == pytest.approx(float(theirs[0]), rel=1e-11) and (
            ours[1] == theirs[1] or not float(ours[0])
        )


@pytest.mark.parametrize("name", ["dishonest-casino", "nile", "old-faithful"])
def test_observations_are_written_as_they_are_one_at_a_time(name):
    scenario = hmmgui.load(SCENARIOS / f"{name}.json")
    seen = np.array(hmmgui.sample(scenario.model, 6_000, 0).observations)
    if scenario.numeric:
        seen.flat[:24] = awkward_floats(0)[:24].clip(-1e100, 1e100)
    series = Series(seen)
    texts = entries_of(observed_texts(scenario, series, slice(0, 6_000)))
    assert texts == [scenario.observation_text(series, time) for time in range(6_000)]


def long_casino(lengths):
    scenario = hmmgui.load(SCENARIOS / "dishonest-casino.json")
    drawn = (hmmgui.sample(scenario.model, length, seed) for seed, length in enumerate(lengths))
    return replace(scenario, sequences=tuple(Series(each.observations, states=each.states) for each in drawn))


def test_blocks_run_across_sequences():
    lengths = [1, 50_000, 3, 30_000]
    decoded = decode(long_casino(lengths))
    rows = cells(steps_table(decoded))[1:]
    assert [(row[0], int(row[1])) for row in rows] == [
        (f"Sequence {k}", t + 1) for k, length in enumerate(lengths, 1) for t in range(length)
    ]
    assert np.array_equal(np.array([row[-2:] for row in rows], float), np.vstack([each.posterior for each in decoded]))
    assert sum(row[4] for row in segments_table(decoded)) == sum(lengths)


def test_a_file_is_written_in_pieces(tmp_path):
    table = steps_table(decode(long_casino([1_500_000])))
    next(iter(table)), to_csv(replace(table, length=20_000))
    tracemalloc.start()
    write_bytes(tmp_path / "steps.csv", csv_pieces(table))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "steps.csv").stat().st_size / 3


def test_cancelling_leaves_the_old_file(tmp_path):
    (path := tmp_path / "steps.csv").write_text("old")
    with pytest.raises(Cancelled):
        write_bytes(path, csv_pieces(steps_table(decode(long_casino([30_000]))).reporting(Progress(cancelled=True))))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
