"""Which rows and columns of a table make which sequences. In these tables “|” ends a line."""

import io
import math

import openpyxl
import pytest

from hmmgui.data.summary import observed, summary
from hmmgui.errors import InputError


@pytest.fixture
def values(read):
    def reading(text, name="data.csv", **options):
        dataset = read(text.replace("|", "\n"), name, **options)
        return [observed(dataset, series.observations) for series in dataset.sequences]

    return reading


@pytest.mark.parametrize(
    "times",
    [
        "2024-01-03|2024-01-02|2023-12-31",
        "20240103|20240102|20231231",
        "2025年|2024年|2023年",
        "2024年1月13日|2024年1月2日|2023年12月31日",
        "2024年第2季度|2024年第1季度|2023年第4季度",
        "03.01.2024|02.01.2024|31.12.2023",
        "01/03/2024|01/02/2024|01/01/2024",
        "1/2/01|12/31/99|12/30/99",
        '"Jan 03, 2024"|"Jan 02, 2024"|"Dec 29, 2023"',
        "03-Jan-24|02-Jan-24|29-Dec-23",
        "Feb-00|Jan-00|Dec-99",
        "Mär 2024|Feb 2024|Dez 2023",
        "Q2 2024|Q1 2024|Q4 2023",
        "2024M02|2024M01|2023M12",
        "2024-W02|2024-W01|2023-W52",
        "2023-24|2022-23|2021-22",
        "2024|2023|2022",
        "2024-10-27T02:00:00+01:00|2024-10-27T02:30:00+02:00|2024-10-27T02:00:00+02:00",
        "1/1/2024 1:00 PM|1/1/2024 11:00 AM|1/1/2024 12:00 AM",
        "2024/1/1 下午1:00:00|2024/1/1 上午11:00:00|2024/1/1 上午9:00:00",
        "2024-01-02|2024-01-01 12:00|2024-01-01",
        "Wed Jan 3 10:00:00 2024|Tue Jan 2 10:00:00 2024|Mon Jan 1 10:00:00 2024",
        "00:20|00:00|23:40",
        "1月3日|1月2日|12月31日",
        "2024年第一季度|2023年第四季度|2023年第三季度",
        "2024年第1-2季度|2024年第1季度|2023年第1-4季度",
        "2023年十二月|2023年十一月|2023年二月",
        "1. Quartal 2024|4. Quartal 2023|3. Quartal 2023",
        "FY2024 Q1|FY2023 Q4|FY2023 Q3",
        "2024 [YR2024]|2023 [YR2023]|2022 [YR2022]",
        "20240101T000000|20231231T230000|20231231T220000",
        "101:00:00|99:00:00|9:00:00",
        "week 10|week 9|week 8",
    ],
)
def test_the_oldest_row_comes_first_however_times_are_written(values, times):
    rows = [f"{time},{value}" for time, value in zip(times.split("|"), (3.5, 0.5, 1.5), strict=True)]
    assert values("when,x|" + "|".join(rows)) == values("when,x|" + "|".join(rows[::-1])) == [[1.5, 0.5, 3.5]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",w|0,sun|1,rain|2,sun", [["sun", "rain", "sun"]]),
        (",w|17,sun|3,rain|40,sun", [["sun", "rain", "sun"]]),
        ("Report||,w|,-|0,sun|1,rain|2,sun", [["sun", "rain", "sun"]]),
        ('"x"|"1" "a"|"2" "b"|"3" "a"', [["a", "b", "a"]]),
        ("ion|Na|K|Na|NA", [["Na", "K", "Na", None]]),
        ("# t x|1 2.5|2 3.5|3 1", [[2.5, 3.5, 1]]),
        ("date,symbol,r|2024-01-02,AAA,4|2024-01-02,B,9|2024-01-01,aaa,1|2024-01-01,B,7", [[1, 4], [7, 9]]),
        ("state,year,rate|AL,2000,5.4|AL,2001,1.2|AK,2000,3.3|AK,2001,2.2", [[5.4, 1.2], [3.3, 2.2]]),
        ("session_id,page|7,1|7,3|9,2|9,2|9,1", [[1, 3], [2, 2, 1]]),
        ("name,visit,x|a,1,5.4|a,2,1.2|a,3,3.3|b,1,2.2|b,2,1.1|b,3,4", [[5.4, 1.2, 3.3], [2.2, 1.1, 4]]),
        ("who,week,x|b,2,1.5|a,3,2.5|a,1,3.5|b,1,4.5|a,2,5.5", [[4.5, 1.5], [3.5, 5.5, 2.5]]),
        ("date,x|2024-01-03,1|2024-01-04,7|2024-01-05,2|2024-01-01,9|2024-01-02,4", [[9, 4, 1, 7, 2]]),
        ("stage|Stage 1|Stage 2|Stage 1", [["Stage 1", "Stage 2", "Stage 1"]]),
        ("shop,item,week,n|1,a,1,5|1,a,2,7|1,b,1,3|1,b,2,9|2,a,1,4|2,a,2,8", [[5, 7], [3, 9], [4, 8]]),
        ("subject,session,x|a,1,1.5|a,1,2|a,2,3|a,2,1|b,1,4|b,1,2", [[1.5, 2], [3, 1], [4, 2]]),
        ("Date,Time,x|2024-01-02,09:00,3.5|2024-01-01,10:00,2.5|2024-01-01,09:00,7", [[7, 2.5, 3.5]]),
        ("year,month,x|2024,Feb,3.5|2024,Jan,2.5|2023,Dec,7", [[7, 2.5, 3.5]]),
        ("month,x|11,1.5|12,7|1,3.5|2,4.5", [[1.5, 7, 3.5, 4.5]]),
        ("week,x|Week 10,1.5|Week 9,7|Week 8,3.5", [[3.5, 7, 1.5]]),
        ("date,event|2024-01-01,a|2024-01-01,b|2024-01-02,a|2024-01-02,c|2024-01-02,a", [list("abaca")]),
        ("days_left,x|3,1.5|2,7|1,3.5", [[1.5, 7, 3.5]]),
        ("date,step|2024-01-01,5432|2024-01-02,10221|2024-01-03,3000", [[5432, 10221, 3000]]),
        ("subject,trial,time|a,1,5.4|a,2,1.2|a,3,3.3|b,1,2.2|b,2,1.1|b,3,4", [[5.4, 1.2, 3.3], [2.2, 1.1, 4]]),
        ("Country,2000,2001,2002,|Chad,1.5,2.5,,|Peru,3.5,,2.2,", [[1.5, 2.5], [3.5, None, 2.2]]),
        ("id,2024-03,2024-02,2024-01|a,3,2,7|b,6,5,9", [[7, 2, 3], [9, 5, 6]]),
        ("id,weight,t2,t1,t3|1,0.5,b,a,a|2,0.7,b,b,b", [list("aba"), list("bbb")]),
        ("lat,lon,zone|52.5,13.4,GMT||time,temp|2024-01-01T00:00,3.2|2024-01-01T01:00,3.1", [[3.2, 3.1]]),
        ("Price,Close|Ticker,AAPL|Date,|2024-01-02,185.6|2024-01-03,184.2", [[185.6, 184.2]]),
        ("日期,代码,收盘价|2024-01-03,'600000,6.64|2024-01-02,'600000,6.6|数据来源:某处", [[6.6, 6.64]]),
        ("Datum;Kurs|03.01.2024;16.538,39|02.01.2024;16.769,36", [[16769.36, 16538.39]]),
        ("year,x|2000,1|2001,2|2002,4|Total,7|Mean,2.33", [[1, 2, 4]]),
        ("year,x|2000,1|2001,2|2002,4|,7", [[1, 2, 4]]),
        ("year,x|2000,1|  |2001,NA|year,x|2002,4", [[1, None, 4]]),
        ("date,x|30122023,1.5|31122023,7|1012024,3.5", [[1.5, 7, 3.5]]),
        ("date,x|010124,3.5|311223,7|301223,1.5", [[1.5, 7, 3.5]]),
        ("date,x|01/25,1.5|01/26,7|01/27,3.5", [[1.5, 7, 3.5]]),
        ("month,x|2024.1,4|2023.11,3.5|2023.10,7|2023.9,1.5", [[1.5, 7, 3.5, 4]]),
        ("month,x|2023.09,1.5|2023.1,7|2023.11,3.5", [[1.5, 7, 3.5]]),
        ("time,x|0 days 23:00:00,1.5|1 days 00:00:00,7|1 days 01:00:00,3.5", [[1.5, 7, 3.5]]),
        ("pid,visit,x|101,0,1.5|102,0,7|101,1,3.5|102,1,2|101,2,4|102,2,9", [[1.5, 3.5, 4], [7, 2, 9]]),
        ("Month,Day,x|12,30,1.5|12,31,7|1,1,3.5|1,2,2", [[1.5, 7, 3.5, 2]]),
        ("visit,x|V3,1.5|V2,7|V1,3.5", [[3.5, 7, 1.5]]),
        ("t,answer|1,Q2|2,Q1|3,Q2", [["Q2", "Q1", "Q2"]]),
        ("time,x,bird_id|09:00,1.5,a|09:01,7,b|09:02,3.5,a|09:03,2,b", [[1.5, 3.5], [7, 2]]),
        ("time,x,individual-local-identifier|09:00,1.5,a|09:01,7,b|09:02,3.5,b|09:03,2,a", [[1.5, 2], [7, 3.5]]),
        ("days,x|2,1.5|1,7|0,3.5", [[3.5, 7, 1.5]]),
        ("id,Feb,Jan,Dec|a,3,2,7|b,6,5,9", [[7, 2, 3], [9, 5, 6]]),
        (
            "Source,WDI,||Updated,2024-03-28,||Name,Code,2000,2001,2002,|Chad,TCD,1,5,2,|Peru,PER,7,3,4,",
            [[1, 5, 2], [7, 3, 4]],
        ),
        ("(1.0, 2.0) (0.5, 1.5)", [[[1, 2], [0.5, 1.5]]]),
    ],
)
def test_a_table_with_one_sensible_reading(values, text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    ("text", "question", "answer", "expected"),
    [
        ("t,x|1,1.5|2,7|1,3|2,5", "repeat", {"sequence_column": "t", "time_column": "t"}, [[1.5, 7], [3, 5]]),
        ("g,x|a,1.5|a,7|a,2|b,3|b,9|b,5", "--sequence-column g", {"sequence_column": "g"}, [[1.5, 7, 2], [3, 9, 5]]),
        ("time,x|5.4,1.5|1.2,7|3.4,2|9,4", "--time-column time", {"time_column": "time"}, [[7, 2, 1.5, 4]]),
        ("age,y1,y2,y3|42,a,b,a|18,b,b,a", "--wide y1:y3", {"wide": "y1:y3"}, [list("aba"), list("bba")]),
        ("kind,x|a,1|b,2|a,4|total,9", "kind, x", {"column": "x"}, [[1, 2, 4, 9]]),
        ("step,x|5.4,1.5|1.2,7|3.3,2", "step, x", {"column": ["x", "1"]}, [[[1.5, 5.4], [7, 1.2], [2, 3.3]]]),
        ("1Y,2Y|1.5,2.5|1.25,2|1,3", "1Y, 2Y", {"column": "2Y"}, [[2.5, 2, 3]]),
        (
            "a,b,x|1,0,1.5|2,0,7|3,0,2|1,1,3|2,1,9|3,1,5|1,2,4|2,2,6|3,2,1",
            "b, a",
            {"sequence_column": "a"},
            [[1.5, 3, 4], [7, 9, 6], [2, 5, 1]],
        ),
        ("q,x|2024 I,1.5|2023 IV,7|2023 III,2", "turn them round", {"time_column": "q"}, [[2, 7, 1.5]]),
        ("季度,x|2024T1,1.5|2023T3,7|2023T4,2", "cannot be read", {"time_column": ""}, [[1.5, 7, 2]]),
        (
            "time,symbol,x|09:00,A,1.5|09:01,B,7|09:02,B,3|09:03,A,2",
            "labels 2 sets",
            {"sequence_column": "symbol"},
            [[1.5, 2], [7, 3]],
        ),
        ("Jahr;x|2020;15.339|2021;9.120", "15.339 or 15339.*--decimal", {"decimal": ","}, [[15339, 9120]]),
        ("Jahr;x|2020;1,102|2021;1,098", "--decimal", {"decimal": ","}, [[1.102, 1.098]]),
        ('year,x|2020,"15,339"|2021,"9,120"', "--decimal", {"decimal": "."}, [[15339, 9120]]),
        ("x|3|999.9|4|-6999", "--missing 999.9|-6999", {"missing": ["999.9", "-6999"]}, [[3, None, 4, None]]),
        (
            "age,x|30,1.5|27,7|22,2|20,4|16,3|15,9|12,5",
            "--time-column age",
            {"time_column": "age"},
            [[5, 9, 3, 4, 2, 7, 1.5]],
        ),
        (
            "date,a,date,b|2024-01-01,1,2024-01-02,7|2024-01-02,4,2024-01-01,2",
            "times: 1, 3",
            {"time_column": "3", "column": "b"},
            [[2, 7]],
        ),
        ("x|3|9.96921e+36|4", "--missing 9.96921e", {"missing": "9.96921e36"}, [[3, None, 4]]),
        ("x|-3|-99|-4", "--missing -99", {"missing": "none"}, [[-3, -99, -4]]),
        ("x|3|-999.0|4|NR", "--missing -999", {"missing": ["-999", "NR"]}, [[3, None, 4, None]]),
        ("id,t1,t2,t3|a,1,5,-99|b,2,7,3", "--missing -99", {"missing": "-99"}, [[1, 5, None], [2, 7, 3]]),
        ("0|100.5|99.5", "--header", {"header": True}, [[100.5, 99.5]]),
        (
            "d,x|02/01/2024,1|01/03/2024,7|03/02/2024,3|01/01/2024,4",
            "day or the month",
            {"time_column": ""},
            [[1, 7, 3, 4]],
        ),
    ],
)
def test_two_readings_make_a_question_that_can_be_answered(values, text, question, answer, expected):
    with pytest.raises(InputError, match=question):
        values(text)
    assert values(text, **answer) == expected


def test_uneven_times_that_start_again_are_never_sorted_together(values):
    rows = [
        (fish, f"{step + (step * step + fish) % 7 / 10 + fish / 100},{step * 5 % 7}")
        for fish in (1, 2)
        for step in range(15)
    ]
    expected = [[step * 5 % 7 for step in range(15)]] * 2
    assert values("fish,time,x|" + "|".join(f"f{fish},{row}" for fish, row in rows)) == expected
    unnamed = "time,x|" + "|".join(row for _fish, row in rows)
    with pytest.raises(InputError, match=r"Line 17: .*start again"):
        values(unnamed)
    assert values(unnamed, time_column="time", sequence_column="time") == expected


def test_a_clock_that_is_put_back_leaves_the_rows_as_they_are(values):
    clock = [f"{hour:02}:{minute}" for hour in (0, 1, 2, 2, 3) for minute in ("00", "20", "40")]
    rows = [f"2024-10-27 {time},{step * 7 % 5}" for step, time in enumerate(clock)]
    assert values("time,x|" + "|".join(rows)) == [[step * 7 % 5 for step in range(15)]]


def test_what_was_decided_is_said(read):
    text = "Prices\nday,symbol,r,note\n2,A,4,\n2,B,9,\n1,A,1,\n1,B,,x\nTotal,,14,\n"
    assert summary(read(text)) == (
        "Read “r”: 2 sequences of 2 steps, 1 missing; sequences by “symbol”; turned round, oldest first by “day”; "
        "not used: note; 1 line above the table passed over; 1 row of totals passed over."
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Price,Close|Ticker,AAPL|Date,", "“Close”: 1 sequence of 9 steps; in the order of “Date”"),
        (",x", "“x”: 1 sequence of 9 steps; in the order of “Column 1”"),
        ("Title,GDP|Unit,m|Release date,28-03-2024", "“GDP”: 1 sequence of 9 steps"),
        ("TOA5,Site,CR1000,1234|TIMESTAMP,AirT|TS,Deg C|,Avg", "“AirT”: 1 sequence of 9 steps; in the order of “TIM"),
    ],
)
def test_the_names_come_from_the_right_row_of_headings(read, text, said):
    rows = [f"2024-01-0{day},{day * day % 7}.5" for day in range(1, 10)]
    assert said in summary(read("\n".join([*text.split("|"), *rows])))


def test_an_index_of_two_levels_has_no_heading(read):
    assert summary(read(",,v\nA,0,1.5\nA,1,7\nA,2,2\nB,0,3\nB,1,9\nB,2,4\n")).startswith("Read “v”: 2 sequences of 3")


def test_times_that_cannot_be_read_are_not_passed_over_in_silence(read):
    assert "the times in “季度” cannot be read" in summary(read("季度,x\n甲,1.5\n乙,7\n丙,2\n"))


def test_only_observations_are_taken_as_missing(values):
    assert values("t,sky|0,sun|1,0|2,M|3,sun|4,fog", missing=["0", "M"]) == [["sun", None, None, "sun", "fog"]]


def test_a_merged_cell_holds_its_value_in_every_row(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [[], [None, "day", "sky"], [None, 1, "sun"], [None, 2], [None, 3, "rain"], [None, 4]]:
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(saved)
    dataset = read(saved.getvalue(), "a.xlsx")
    assert observed(dataset, dataset.pooled()) == ["sun", "sun", "rain", None]


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("log-returns", [[math.log(4), math.log(0.5)], [math.log(3)]]),
        ("difference", [[3, -2], [4]]),
        ("log", [[0, math.log(4), math.log(2)], [math.log(2), math.log(6)]]),
        ("log1p", [[math.log(2), math.log(5), math.log(3)], [math.log(3), math.log(7)]]),
    ],
)
def test_a_transform_works_within_each_sequence_in_time_order(values, transform, expected):
    found = values("id,t,x|a,3,2|a,2,4|a,1,1|b,2,6|b,1,2", transform=transform)
    assert found == [pytest.approx(each) for each in expected]


def test_a_track_has_steps_and_anticlockwise_turns(values):
    (track,) = values("x,y|0,0|2,0|2,3|2,3|1,3|1,4|1,1", transform="track")
    quarter = math.pi / 2
    assert track == [[2, None], [3, quarter], [0, None], [1, None], [1, -quarter], [3, math.pi], [None, None]]


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        ("x|1|0|2", "a.csv", {"transform": "log"}, "position 2: 0 has no logarithm"),
        ("x|a|b|a", "a.csv", {"transform": "difference"}, "takes numbers"),
        ("x|1|3|2", "a.csv", {"transform": "track"}, "two columns"),
        ("x|1|3|2", "a.csv", {"sheet": "1"}, "--sheet does not apply"),
        ("x|1|3|2", "a.csv", {"unit": "word", "column": "x"}, "--column does not apply"),
        ("a,b|1,2|3,5", "a.csv", {"wide": "a:b", "column": "a"}, "--column does not apply"),
        (">a|ACGT", "a.fa", {"column": "1"}, "--column does not apply to FASTA"),
        ("     x|0    1|..  ..|99   3||[100 rows x 1 columns]", "a.txt", {}, "pandas"),
        ("shape: (1, 1)|┌─┐|│x│", "a.txt", {}, "polars"),
        ("CLUSTAL W||a ACGT", "a.txt", {}, "Clustal"),
        ('[{"x": 1}]', "a.json", {}, "JSON records"),
        ("@r|ACGT|+|III", "a.txt", {}, "FASTQ"),
        ("(1, 2) (3, 4, 5)", "a.txt", {}, "same number of values"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(values, text, name, options, message):
    with pytest.raises(InputError, match=message):
        values(text, name, **options)


@pytest.mark.parametrize(
    "text",
    [
        "@a|ACGTACGTAC|+|@IIIIIIIII|@b|GGNT|+b|+III",
        "LOCUS       a  10 bp|DEFINITION  A gene.|ORIGIN|   1 acgtacgt ac|//|LOCUS  b|ORIGIN|   1 ggnt|//",
        "# STOCKHOLM 1.0||a ACG.TA|b GG---.|#=GC RF xxx||a CGTAC|b N..T-|//",
        "Two sequences|>a|ACGTACGTAC|>b|GGNT",
    ],
)
def test_other_formats_of_sequences(values, text):
    assert values(text, "a.txt") == [list("ACGTACGTAC"), ["G", "G", None, "T"]]


def test_a_vector_as_r_prints_it(values):
    assert values(" [1] 4.5 2.0 7.5| [4] 1.5 3.0", "a.txt") == [[4.5, 2, 7.5, 1.5, 3]]


def test_conllu_by_letter(values):
    assert values("1\t你好\t_\tX\t_\t_\t_\t_\t_\t_", "a.conllu", unit="letter") == [["你", "好"]]


@pytest.mark.parametrize(
    "table",
    [
        "year,month,flow|" + "|".join(f"{2020 + k // 12},{(k + 9) % 12 + 1},{k}.5" for k in range(24)),
        "time,flow|" + "|".join(f"{(k // 6 + 8) % 12 + 1}:{k % 6}0,{k}.5" for k in range(50)),
        "time,flow|" + "|".join(f"2024-03-05 {(k + 8) % 12 + 1:02}:00,{k}.5" for k in range(9)),
    ],
    ids=["water years", "12-hour clock", "date and 12-hour clock"],
)
def test_times_that_may_wrap_round_are_not_sorted_unasked(values, table):
    with pytest.raises(InputError, match="--time-column ''"):
        values(table, column="flow")
    (flows,) = values(table, column="flow", time_column="")
    assert flows == sorted(flows)
