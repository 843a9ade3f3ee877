"""What pandas, polars and we ourselves write is read back the same."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmgui.data import ReadOptions, attach, is_frame, read_dataset, read_frame
from hmmgui.data.readers.source import Source
from hmmgui.data.reading import Reader
from hmmgui.data.segments import decode, steps_table
from hmmgui.data.summary import observed
from hmmgui.errors import InputError
from hmmgui.export.tables import to_csv
from hmmgui.scenario.file.reading import from_json, load
from hmmgui.scenario.file.writing import save, to_json
from hmmgui.text.cells import guarded, unguarded

AWKWARD = [" ", "NA", "?", "=1+1", "007", "7", "7.0", "1,5", 'a"b', "rain", "Rain", "'NA", "'s", "a\nb", "e\u0301", "-"]


def listed(dataset):
    return [observed(dataset, series.observations) for series in dataset.sequences]


def random_table(random):
    """A data frame, and the sequences in it by name."""
    count, kind = random.choice([1, 1, 2, 5]), random.choice(["reals", "counts", "prices", "names"])
    timing = random.choice(["none", "days", "minutes", "weeks"])
    heading = random.choice(["ret", "value", "score", "收盘价", "flow (m³/s)"])
    label = random.choice(["id", "patient_id", "city", "symbol"])
    parts, expected = [], {}
    for number in range(count):
        length = random.integers(12, 40)
        values = {
            "reals": lambda length=length: random.normal(0, 1, length),
            "counts": lambda length=length: random.poisson(6, length),
            "prices": lambda length=length: random.uniform(900, 1200, length).round(2),
            "names": lambda length=length: random.choice(["sun", "rain, heavy", "晴", "Na"], length),
        }[kind]().tolist()
        if kind != "counts" and random.random() < 0.3:
            values[random.integers(1, length - 1)] = None
        name = f"s{number}" if label != "id" else 100 + number
        times = {
            "none": {},
            "days": {"date": pd.date_range("2023-12-20", periods=length)},
            "minutes": {"when": pd.date_range("2023-12-31 23:00", periods=length, freq="7min")},
            "weeks": {"week": range(1, length + 1)},
        }[timing]
        parts.append(pd.DataFrame({**({label: name} if count > 1 else {}), **times, heading: values}))
        expected[str(name) if count > 1 else ""] = values
    frame = pd.concat(parts, ignore_index=True)
    if times:
        orders = [
            frame,
            frame[::-1],
            frame.sort_values(list(times), kind="stable"),
            frame.sample(frac=1, random_state=0),
        ]
        frame = orders[random.integers(4)]
    return frame, expected


def as_polars(frame):
    return pl.DataFrame({name: [None if x != x else x for x in column.tolist()] for name, column in frame.items()})


def as_workbook(frame):
    saved = io.BytesIO()
    frame.to_excel(saved)
    return saved.getvalue()


WRITERS = {
    "pandas": lambda frame: frame.to_csv().encode(),
    "no index": lambda frame: frame.to_csv(index=False).encode("utf-8-sig"),
    "European": lambda frame: frame.to_csv(sep=";", decimal=",", index=False, date_format="%d.%m.%Y %H:%M").encode(),
    "quoted": lambda frame: frame.to_csv(quoting=2, na_rep="NA", lineterminator="\r\n").encode(),
    "tabs": lambda frame: frame.to_csv(sep="\t", index=False).encode("utf-16"),
    "workbook": as_workbook,
    "polars": lambda frame: as_polars(frame).write_csv().encode(),
    "polars, quoted": lambda frame: as_polars(frame).write_csv(quote_style="always", separator=";").encode(),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_random_data_set_comes_back_or_is_asked_about(writer, seeds=range(30)):
    questions = 0
    for seed in seeds:
        frame, expected = random_table(np.random.default_rng([seed, len(writer)]))
        try:
            dataset = Reader(Source(WRITERS[writer](frame), "", ".csv"), ReadOptions(), None).read()
        except InputError as error:
            # Only a table without times leaves two readings.
            assert "may be separate" in str(error) or "may or may not" in str(error), seed
            assert not {"date", "when", "week"} & set(frame), seed
            questions += 1
        else:
            found = dict(zip((series.name for series in dataset.sequences), listed(dataset), strict=True))
            assert found == {name: pytest.approx(values) for name, values in expected.items()}, seed
    assert questions < len(seeds) / 4


@settings(derandomize=True, max_examples=300)
@given(st.text("'\"= 0.NA?\\n\n\u200b", min_size=1, max_size=5))
def test_a_guarded_name_is_read_as_itself(name):
    assert (unguarded(guarded(name)) or guarded(name)) == name


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json"])
@pytest.mark.parametrize("symbols", [AWKWARD, ["01", "1", "2"], [" ", "a"], ["NA", "?"]])
def test_a_sample_is_read_back_the_same(run, model_of, tmp_path, symbols, suffix):
    model, data = tmp_path / "model.json", tmp_path / f"sample{suffix}"
    save(replace(model_of(*symbols), states=("NA", "01")), model)
    drawn = json.loads(
        run("sample", model, "--length", 40, "--count", 3, "--seed", 1, "--output", data, "--json").stdout
    )
    found = json.loads(run("read", data, "--json").stdout)
    scenario = attach(load(model), read_dataset(data, None, load(model)))
    for theirs, ours, series in zip(drawn["sequences"], found["sequences"], scenario.sequences, strict=True):
        assert theirs["observations"] == ours["observations"] == scenario.observed(series)
        assert theirs["states"] == ours["states"] == scenario.state_alphabet.decode(series.states)


@pytest.mark.parametrize("count", [1, 2])
def test_exported_steps_are_read_back_the_same(read, model_of, count):
    scenario, names = model_of(*AWKWARD), [None, *AWKWARD]
    series = scenario.series(names, name="twin", times=np.arange(len(names), 0.0, -1))
    table = to_csv(steps_table(decode(replace(scenario, sequences=(series,) * count)))).encode("utf-8-sig")
    assert listed(read(table)) == listed(read(table, scenario=scenario)) == [names] * count


@pytest.mark.parametrize(
    ("transform", "columns"), [("log-returns", ["x"]), ("difference", ["x", "y"]), ("track", ["y", "x"])]
)
def test_a_saved_model_applies_its_transform_to_data_but_not_to_its_own_tables(run, tmp_path, transform, columns):
    data, model, steps, drawn = (tmp_path / name for name in ("data.csv", "model.json", "steps.csv", "drawn.csv"))
    pd.DataFrame(np.random.default_rng(0).uniform(50, 60, (60, 3)), columns=["x", "y", "z"]).to_csv(data)
    words = [word for name in columns for word in ("--column", name)]
    options = ["--transform", transform, "--family", "gaussian", "--states", 2, "--restarts", 1, "--output", model]
    fitted = json.loads(run("fit", data, *words, *options, "--json").stdout)
    run("export", model, "--what", "states", "--output", steps)
    for file in (data, steps, model):
        scored = json.loads(run("score", model, "--data", file, "--json").stdout)
        assert scored["log_likelihood"] == pytest.approx(fitted["log_likelihood"])
        assert scored["read"]["observations"] == fitted["read"]["observations"] == 59 + (transform == "track")
    sampled = json.loads(run("sample", model, "--length", 5, "--output", drawn, "--json").stdout)
    assert listed(read_dataset(drawn, None, load(model))) == [sampled["sequences"][0]["observations"]]


@pytest.mark.parametrize("times", [["2024-01-30", "2024-01-31"], ["2024-01-31 09:00", "2024-01-31 09:30"]])
def test_dates_are_saved_and_exported_as_they_were_written(read, model_of, times):
    scenario = attach(model_of(), read(f"date,x\n{times[0]},1.5\n{times[1]},7\n"))
    assert json.loads(to_json(scenario))["sequences"][0]["times"] == times
    assert from_json(to_json(scenario)) == scenario
    assert [row[1] for row in steps_table(decode(scenario))] == times


@pytest.mark.parametrize("library", [pd, pl])
def test_a_data_frame_is_one_sequence_with_a_column_a_variable(library):
    days = [pd.Timestamp(2024, 1, day).to_pydatetime() for day in (1, 2, 3)]
    frame = library.DataFrame({"day": days, "n": [3, -1, None], "sky": ["sun", None, "NA"]})
    dataset = read_frame(frame)
    assert listed(dataset) == [[[3, "sun"], [-1, None], [None, "NA"]]]
    assert dataset.sequences[0].times.tolist() == ["2024-01-01", "2024-01-02", "2024-01-03"]
    assert listed(read_frame(frame, ["n"])) == listed(read_frame(frame["n"])) == [[3, -1, None]]
    assert "not used: sky" in read_frame(frame, ["n"]).notes
    assert is_frame(frame) and is_frame(frame["n"]) and not is_frame([1]) and not is_frame(np.zeros(2))
