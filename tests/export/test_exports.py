import csv
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from PIL import Image

import hmmgui
from hmmgui.export.article import Article
from hmmgui.export.painting.pages import article_pdf
from hmmgui.paths import SCENARIOS
from hmmgui.table import Table

TRIP = SCENARIOS / "shanghai-trip.json"
NAMES = ["<script>", "=1+1", "a_b & 50%", "\"x'", "外滩"]

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def odd(tmp_path):
    scenario = {
        "title": "</title>\n'''\"\"\"",
        "states": NAMES,
        "start": ["1/5"] * 5,
        "transition": [[0.6 if i == j else 0.1 for j in range(5)] for i in range(5)],
        "emission": {
            "family": "categorical",
            "symbols": list("abcde"),
            "probabilities": [[0.96 if i == j else 0.01 for j in range(5)] for i in range(5)],
        },
        "sequences": [{"name": "%s\\\nerror('ran')", "observations": list("abcde")}],
    }
    (tmp_path / "odd.json").write_text(json.dumps(scenario))
    return tmp_path / "odd.json"


@pytest.fixture
def export(run, tmp_path):
    def exported(file, name, *words):
        result = run("export", file, "--output", tmp_path / name, *words)
        assert result.exit_code == 0, result.stderr
        return tmp_path / name

    return exported


def output(*command, folder=None):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, cwd=folder).stdout


def pages(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf.read_bytes()))


def test_svg_shows_the_chosen_step_and_names_as_text(export, odd):
    def texts(path):
        return ["".join(node.itertext()) for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]

    assert set(NAMES) <= set(texts(export(odd, "odd.svg")))
    step = texts(export(TRIP, "trip.svg", "--algorithm", "viterbi", "--to-step", 8))
    assert "0.03584" in step and "0.0112" not in step


def test_csv_holds_alpha_and_no_formula(export, odd):
    def rows(path):
        return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))

    assert [float(x) for x in rows(export(TRIP, "trip.csv"))[2][2:]] == pytest.approx([0.027, 0.1186666667, 0.0545])
    assert rows(export(odd, "odd.csv", "--what", "transitions"))[0][1:] == [NAMES[0], "'=1+1", *NAMES[2:]]


def test_markdown_and_latex_escape_names(export, odd):
    assert r"| \<script\> | =1+1 | a\_b \& 50% |" in export(odd, "t.md").read_text(encoding="utf-8")
    assert r"& =1+1 & a\_b \& 50\% &" in export(odd, "t.tex", "--what", "table").read_text(encoding="utf-8")


def test_the_report_is_self_contained_and_names_are_text(export, odd):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(export(odd, "report.html").read_text(encoding="utf-8"))
    assert set(NAMES) <= set(texts) and "script" not in dict(tags)
    assert all(given.get(key, "data:").startswith("data:") for _tag, given in tags for key in ("src", "href"))
    assert "0.09944" in export(TRIP, "trip.html").read_text(encoding="utf-8")


def test_the_lab_report_has_its_seed_and_plots(export):
    html = export(SCENARIOS / "programmer.json", "lab.html", "--what", "lab", "--seed", 4321).read_text(
        encoding="utf-8"
    )
    assert "<td>4321</td>" in html and "data:image/svg+xml" in html and "Accuracy" in html


def test_a_run_of_steps_has_a_page_or_a_frame_for_each(export):
    with Image.open(export(TRIP, "steps.gif", "--algorithm", "viterbi")) as gif:
        assert gif.n_frames == 12
    assert pages(export(TRIP, "steps.pdf", "--what", "steps", "--from-step", 2, "--to-step", 5)) == 4


def test_png_and_pdf_are_painted(export):
    with Image.open(export(TRIP, "graph.png", "--what", "graph")) as png:
        assert (0x00, 0x72, 0xB2) in {colour for _count, colour in png.convert("RGB").getcolors(1 << 24)}
    assert pages(export(TRIP, "trellis.pdf")) == 1 < pages(export(TRIP, "report.pdf", "--what", "report"))


@pytest.mark.parametrize("example", [None, "weather-and-mood", "fast-food-chain", "nile", "earthquakes"])
@pytest.mark.parametrize("suffix", [".py", ".m"])
def test_a_script_gives_our_answers(run, require, export, odd, tmp_path, example, suffix):
    file = SCENARIOS / f"{example}.json" if example else odd
    scenario = hmmgui.load(file)
    if suffix == ".m" and scenario.numeric:
        assert "symbols only" in run("export", file, "--output", tmp_path / "x.m").stderr
        return
    require("hmmlearn" if suffix == ".py" else "Octave")
    printed = output(sys.executable if suffix == ".py" else "octave", export(file, "check" + suffix))
    model, series = scenario.model, scenario.sequences[0]
    assert float(re.search("log-likelihood: (.*)", printed)[1]) == pytest.approx(hmmgui.log_likelihood(model, series))
    assert ", ".join(scenario.states[state] for state in hmmgui.viterbi(model, series).path) + "\n" in printed


@pytest.mark.parametrize("name", ["x.py", "x.m"])
def test_what_another_tool_cannot_express_is_not_written(run, tmp_path, name):
    result = run("export", SCENARIOS / "ice-cream.json", "--output", tmp_path / name)
    assert result.exit_code == 2 and "end state" in result.stderr and not (tmp_path / name).exists()


def test_an_exercise_keeps_its_answers_for_the_solution(run, tmp_path):
    for name in ("sheet.html", "sheet.json"):
        run("exercise", "--seed", 5, "--output", tmp_path / name)
    answer = f"{json.loads(run('score', tmp_path / 'sheet.json', '--json').stdout)['sequences'][0]['probability']:.4g}"
    assert answer in (tmp_path / "sheet-solution.html").read_text(encoding="utf-8")
    assert answer not in (tmp_path / "sheet.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("algorithm", ["forward", "backward", "posterior", "viterbi"])
def test_the_working_of_a_three_step_problem_fits_two_pages(export, algorithm):
    assert pages(export(TRIP, "working.pdf", "--what", "working", "--algorithm", algorithm)) <= 2


def test_a_sheet_is_made_on_a_given_model(run, tmp_path):
    assert run("exercise", "--model", TRIP, "--output", tmp_path / "sheet.html").exit_code == 0
    assert "Disneyland" in (tmp_path / "sheet.html").read_text(encoding="utf-8")
    assert "0.09944" in (tmp_path / "sheet-solution.html").read_text(encoding="utf-8")
    assert "cannot go with" in run("exercise", "--model", TRIP, "--seed", 2, "--output", tmp_path / "b.html").stderr


def test_a_wide_table_is_printed_in_strips_with_its_numbers_whole(require, tmp_path):
    require("TeX")  # For pdftotext.
    numbers = [0.1234 + column / 100 for column in range(18)]
    table = Table.of("Wide", ["state", *map(str, range(18))], [["row", *numbers]])
    (tmp_path / "wide.pdf").write_bytes(article_pdf(Article("", [table]), lambda _share: None))
    words = output("pdftotext", tmp_path / "wide.pdf", "-").split()
    assert {f"{number:.4f}" for number in numbers} <= set(words) and words.count("row") == 2


def test_a_hand_in_names_its_algorithm_numbers_its_pages_and_gives_no_directions_for_the_window(require, export):
    require("TeX")  # For pdftotext.
    pdf = export(TRIP, "working.pdf", "--what", "working", "--algorithm", "baum-welch")
    text = output("pdftotext", "-layout", pdf, "-")
    assert "Baum-Welch" in text and "What the iteration gained" in text and "go to EM" not in text
    assert [page.split()[-1] for page in text.split("\f")[:-1]] == [str(n + 1) for n in range(pages(pdf))]
