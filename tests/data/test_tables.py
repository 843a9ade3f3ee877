import datetime
import gzip
import io

import openpyxl
import pytest

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.scenario.series import listed

ROWS = "1871,1120.5\n1872,-2.25\n1873,963\n"
CLEAN = "year,volume\n" + ROWS
VALUES = [[1120.5, -2.25, 963]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        ROWS,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",\n") + ",,\n,,\n",
        CLEAN.replace("\n", "\n\n"),
        "The Nile, at Aswan\n\n" + CLEAN,
        "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
        "year,volume\n(AD),(m³)\n" + ROWS,
        "year,volume\n,-\n" + ROWS,
        ",Flow\nYear ,Volume\n" + ROWS,
        CLEAN + "Total,2081.25\n\nSource: Cobb 1978\n",
        "```csv\n" + CLEAN + "```\n",
        "| year | volume |\n|---|---|\n| 1871 | 1120.5 |\n| 1872 | -2.25 |\n| 1873 | 963 |\n",
        'year,volume\n1871,"1,120.5"\n1872,(2.25)\n1873,９６３\n',
        "year;volume\n1871;1.120,5\n1872;−2,25\n1873;963\n",
        "volume,notes,year\n1120.5,wet,1871\n-2.25,,1872\n963,dry,1873\n",
        "年份,流量\n" + ROWS,
        "year,volume\n1873,963\n1872,-2.25\n1871,1120.5\n",
    ],
)
@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, observed, text, name):
    dataset = read(text, name)
    assert observed(dataset) == VALUES
    assert dataset.sequences[0].times.tolist() == [1871, 1872, 1873]


@pytest.mark.parametrize(
    "text",
    [
        "volume\n1120.5\n-2.25\n963\n",
        "1120.5\n-2.25\n963",
        "volume\n1120,5\n-2,25\n963\n",
        "Nile\n\nvolume\n1120.5\n-2.25\n963\n\n",
        ",0\n0,1120.5\n1,-2.25\n2,963\n",
        '"x"\n"1",1120.5\n"2",-2.25\n"3",963\n',
        "1120.5,-2.25,963\n",
        "year,month,rain\n2020,11,1120.5\n2020,12,-2.25\n2021,1,963\n",
        "Date,Symbol,Close\n15/01/2024,X,963\n14/01/2024,X,-2.25\n31/12/2023,X,1120.5\n",
    ],
)
def test_the_column_of_observations_is_found(read, observed, text):
    assert observed(read(text)) == VALUES


def test_empty_cells_and_na_are_missing(read, observed):
    assert observed(read("t,x\n1,\n2,NA\n3,4\n4,n/a\n5,6\n6\n")) == [[None, None, 4, None, 6, None]]
    assert observed(read('x\nNA\n1\n""\n3\n')) == [[None, 1, None, 3]]
    assert observed(read("t,sky\n1,sun\n2,\n3,none\n4,NA\n")) == [["sun", None, "none", None]]


def test_sequences_and_states_by_heading(read, observed, labelled):
    dataset = read("Sequence,t,State,roll\na,1,fair,3\nb,1,loaded,6\na,2,Fair,1\nb,2,,5\n,3,fair,2\n")
    assert [series.name for series in dataset.sequences] == ["a", "b"]
    assert observed(dataset) == [[3, 1], [6, 5, 2]]
    assert labelled(dataset) == [["fair", "fair"], ["loaded", None, "fair"]]


def test_two_numeric_columns_need_a_choice(read, observed):
    text = "waiting,duration\n80,4.5\n71,2.15\n57,4\n"
    with pytest.raises(InputError, match=r"waiting, duration.*--column"):
        read(text)
    assert observed(read(text, column="Duration")) == observed(read(text, column="2")) == [[4.5, 2.15, 4]]


def test_a_role_can_be_turned_off(read):
    dataset = read("year,state,x\n3,a,1.5\n1,b,2\n2,a,3\n", state_column="", time_column="", column="x")
    assert dataset.states == ()
    assert dataset.sequences[0].times is None


def test_the_model_settles_columns_and_headings(read, observed, labelled, model_of):
    scenario = model_of("1", "2", "3")
    dataset = read("weather,cones,price\nhot,3,2.5\ncold,1,2.25\n", scenario=scenario)
    assert (observed(dataset), labelled(dataset)) == ([["3", "1"]], [["hot", "cold"]])
    assert observed(read("walk\nshop\nshop\n", scenario=model_of("walk", "shop"))) == [["walk", "shop", "shop"]]


@pytest.mark.parametrize("top", ["", "Our report\n\n", 'Our report\n""\n', "# Source: a window\n", "sep=,\n"])
def test_a_column_of_names_under_a_title(read, observed, top):
    assert observed(read(top + "sky\nfog\nsun\nrain\nsun\n")) == [["fog", "sun", "rain", "sun"]]


def test_a_first_observation_is_not_lost_as_a_heading(read, observed, model_of):
    scenario, text = model_of("walk", "shopping"), "Shopping\nwalk\nshopping\n"
    with pytest.raises(InputError, match="--no-header"):
        read(text, scenario=scenario)
    assert observed(read(text, scenario=scenario, header=True)) == [["walk", "shopping"]]
    assert observed(read(text, "a.txt", scenario)) == [["shopping", "walk", "shopping"]]
    with pytest.raises(InputError, match="--no-header"):
        read("T\nH\nH\n")


def test_a_column_that_begins_empty(read):
    rows = "".join(f"{t},{t / 2 if t >= 500 else ''}\n" for t in range(600))
    assert read("t,x\n" + rows).pooled()[500:].tolist() == [t / 2 for t in range(500, 600)]


def test_case_tells_only_short_names_apart(read):
    assert read("gene\nAA\nAa\naa\nAA\n").symbols == ("AA", "Aa", "aa")
    assert read("sky\nrain\nRain\nrain\nsun\n").symbols == ("rain", "sun")


def test_a_few_names_among_numerals_are_symbols(read):
    assert read("card\n" + "2\n10\nK\n3\n" * 5).symbols == ("2", "3", "10", "K")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("year,count\n", "no rows"),
        ("year,count\n1900,\n1901,\n", "“count” is empty"),
        ("year,count\n1900,about 13\n1901,4\n1902,5\n", "“count”: Line 2: “about 13”"),
        ("count\nabout 13\n4\n5\n", "Line 2: “about 13”"),
        ("count\n#DIV/0!\n4\n5\n", "Line 2"),
        ("year,x\n1,2\n2,inf\n3,4\n", "Line 3: “inf”"),
        ("year,x\n1,2\n2,1e999\n3,4\n", "Line 3"),
        ("year,x\n1,2\n2,#DIV/0!\n3,4\n", "Line 3"),
        ("year,x\n1,2\n2,3,5\n3,4\n", "Line 3: There are 3 cells"),
        ("year;x\n1;1.120\n2;963\n", "could be 1.120 or 1120"),
        ("year;x\n1;1,120\n2;2,963\n", "could be 1.120 or 1120"),
        ('year,x\n1,"2\n2,3\n', "Line 2: A quotation mark"),
        ("year,x\n1,2\n2,3\n1,4\n2,5\n", "Line 4: The times in “year” repeat or start again"),
        ("year,x\n1,2\nSubtotal,2\n2,4\n3,5\n", "Line 3: “Subtotal”"),
        ("x\n1\n2\n\n3\n", "Line 4: .*empty line"),
        ("天气\n晴\n".encode("gb18030"), "--encoding"),
        ("x\n1\n".encode("utf-16-le"), "NUL"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_refusals_name_the_cause_and_the_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_encoding_can_be_named(read, observed):
    assert observed(read("天气\n晴\n雨\n".encode("gb18030"), encoding="gb18030")) == [["晴", "雨"]]
    with pytest.raises(InputError, match="unknown"):
        read("x\n1\n", encoding="klingon")


def test_a_table_longer_than_a_chunk(read):
    rows = "".join(f"{t},{t % 7}.5\n" for t in range(25_000))
    assert read(f"t,x\n{rows}Total,87494\n").pooled().tolist() == [t % 7 + 0.5 for t in range(25_000)]
    with pytest.raises(InputError, match="Line 25002"):
        read(f"t,x\n{rows}25000,oops\n")


def test_limits_hold_for_rows_and_for_what_gzip_unpacks(read, monkeypatch):
    monkeypatch.setattr(limits.OBSERVATIONS, "most", 2)
    with pytest.raises(InputError, match="Too many observations"):
        read(CLEAN)
    monkeypatch.setattr(limits.FILE_BYTES, "most", 1000)
    with pytest.raises(InputError, match="Too many bytes"):
        read(gzip.compress(b"A" * 5000), "x.fa.gz")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def test_a_workbook(read, observed):
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
    rows = [["Rain"], [], ["date", "mm"], *zip(days, [1.125, "#N/A", 963], strict=True)]
    dataset = read(workbook(About=[["Some notes"]], Data=rows), "data.xlsx")
    assert observed(dataset) == [[1.125, None, 963]]
    assert listed(dataset.sequences[0].times) == ["2024-01-01", "2024-01-02", "2024-01-03"]


def test_several_sheets_need_a_choice(read, observed):
    content = workbook(A=[["x"], [1], [2], [3]], B=[["x"], [4], [None], [5], [6]])
    with pytest.raises(InputError, match=r"A, B.*--sheet"):
        read(content, "data.xlsx")
    assert observed(read(content, "data.xlsx", sheet="b")) == [[4, None, 5, 6]]


def test_a_spreadsheet_error_is_refused_with_its_row(read):
    with pytest.raises(InputError, match="Line 5: “#DIV/0!”"):
        read(workbook(A=[[], [], [None, "x"], [None, 1], [None, "#DIV/0!"], [None, 3]]), "data.xlsx")


def test_a_heading_of_a_very_wide_table_does_not_hide_its_rows(read, observed):
    steps = range(1, 301)
    heading = ",".join(f"{'week' * 250}{step}" for step in steps)
    rows = "".join(f"p{row}," + ",".join(f"{step}.5" for step in steps) + "\n" for row in range(3))
    assert observed(read(f"id,{heading}\n{rows}", wide="2:301")) == [[step + 0.5 for step in steps]] * 3
