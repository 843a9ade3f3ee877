import gzip
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmgui.data import ReadOptions, read_dataset
from hmmgui.data.readers.source import Source
from hmmgui.data.reading import Reader
from hmmgui.errors import InputError
from hmmgui.learning import starting_scenario


def conllu(*rows):
    return "".join("\t".join([*row.split(), *"______"]) + "\n" if row[:1].isdigit() else row + "\n" for row in rows)


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("‘Alice’s 2 cats,’\n\nshe said -- didn't she?\n", "alices cats she said didnt she"),
        ("子曰：“学而时习之，不亦说乎？”\n", "子曰 学而时习之 不亦说乎"),
        ("Où est le cafe\u0301? Ici.", "où est le café ici"),
        ("यह किताब है।", "यह किताब है"),
    ],
)
def test_prose_is_read_by_letter(read, observed, text, letters):
    assert observed(read(text, "a.txt")) == [list(letters)]


def test_prose_by_word_has_a_sequence_for_each_sentence(read, observed):
    dataset = read('Mr. Fox ran\nhome. "Why?" she asked.\n\nThe end', "a.txt", unit="word")
    assert [" ".join(words) for words in observed(dataset)] == [
        "Mr . Fox ran home .",
        '" Why ? " she asked .',
        "The end",
    ]
    assert dataset.words


def test_prose_for_a_model_of_letters(read, observed, model_of):
    assert observed(read("A café, a face!", "a.txt", model_of(*"acef␣"))) == [list("a␣cafe␣a␣face")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HTTH\n", [list("HTTH")]),
        ("H T T ? H", [["H", "T", "T", None, "H"]]),
        ("shopping, no shopping, shopping", [["shopping", "no shopping", "shopping"]]),
        ("sun\nrain\nsun\nsun\n", [["sun", "rain", "sun", "sun"]]),
        ("sun rain sun\nrain rain\n", [["sun", "rain", "sun"], ["rain", "rain"]]),
        ("315116246446644245311", [list("315116246446644245311")]),
        ("acgtnacgt" * 7 + "\nACGT\n", [[*"ACGT", None, *"ACGT"] * 7 + list("ACGT")]),
        ("[1.5, 2,\n 3e2, NA]", [[1.5, 2, 300, None]]),
        ("1 2 3 4\n5 6 7\n", [[1, 2, 3, 4], [5, 6, 7]]),
    ],
)
def test_lists_and_runs_need_no_model(read, observed, text, expected):
    assert observed(read(text, "a.txt")) == expected


def test_a_model_says_how_to_divide_a_list(read, observed, model_of):
    scenario = model_of("shopping", "no shopping")
    assert observed(read("no shopping Shopping", "a.txt", scenario)) == [["no shopping", "shopping"]]
    assert observed(read("316\n", "a.txt", model_of(*"123456"))) == [list("316")]
    assert observed(read("316\n", "a.txt", model_of())) == [[316]]
    with pytest.raises(InputError, match="Line 2: “hiking”"):
        read("shopping, shopping\nshopping, hiking, shopping", "a.txt", scenario)


@pytest.mark.parametrize("name", ["x.fa", "x.txt", "x.FASTA.gz"])
def test_fasta(read, observed, name):
    text = ">one 噬菌体\r\nACgt\r\n\r\nNNa-c\r\n;a comment\n>two\n1 ggr t\n".encode()
    dataset = read(gzip.compress(text) if name.endswith("gz") else text, name)
    assert dataset.symbols == tuple("ACGT")
    assert [series.name for series in dataset.sequences] == ["one 噬菌体", "two"]
    assert observed(dataset) == [[*"ACGT", None, None, *"AC"], ["G", "G", None, "T"]]


def test_n_is_an_amino_acid_in_a_protein_and_a_symbol_where_the_model_has_it(read, observed, model_of):
    assert observed(read(">p\nMKNLXE*\n", "p.fa")) == [[*"MKNL", None, "E"]]
    assert observed(read(">d\nACGTN\n", "d.fa", model_of(*"ACGTN"))) == [list("ACGTN")]


def test_conllu_leaves_out_ranges_and_empty_nodes(read, observed, labelled):
    text = conllu(
        "# sent_id = s1", "1-2 don't _ _", "1 do do AUX", "2 n't not PART", "2.1 go go VERB", "", "1 # # SYM", "2 _ _ _"
    )
    dataset = read(text, "a.conllu")
    assert (observed(dataset), labelled(dataset)) == ([["do", "n't"], ["#", "_"]], [["AUX", "PART"], ["SYM", None]])
    assert dataset.words and dataset.sequences[0].name == "s1"
    assert observed(read(text, "a.txt", column="LEMMA"))[0] == ["do", "not"]


@pytest.mark.parametrize(
    "text", ["The/DT 1\\/2/CD ./.\n\n狗/NN ,/, ran/DT\n", "The DT\n1/2 CD\n. .\n\n狗\tNN\n, ,\nran DT\n"]
)
def test_words_with_their_tags(read, observed, labelled, text):
    dataset = read(text, "a.txt")
    assert observed(dataset) == [["The", "1/2", "."], ["狗", ",", "ran"]]
    assert labelled(dataset) == [["DT", "CD", "."], ["NN", ",", "DT"]]
    assert dataset.words


def test_a_tagger_reads_text_by_word(read, observed, model_of):
    tagger = model_of("the", "‹?›")
    tagger = replace(tagger, variables=(replace(tagger.variables[0], open_vocabulary=True),))
    assert observed(read("The dog barks. The end.", "a.txt", tagger)) == [
        ["The", "dog", "barks", "."],
        ["The", "end", "."],
    ]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (">a\nACGTACGTACGT\nAC!T\n", "a.fa", "Line 3: “!”"),
        (">a\n>b\nACGT\n", "a.fa", "“a” has no sequence"),
        (">a\nNNNN\n", "a.fa", "no observations"),
        (conllu("1 a a X", "3 b b X"), "a.conllu", "Line 2: .*“3” where 2"),
        (conllu("1 a a X") + "2\tb\n", "a.conllu", "Line 2: .*this has 2"),
        ("a/X b/Y\nc/X d\n", "a.txt", "Line 2: “d” has no tag"),
        ("1.5 2.5 oops 4", "a.txt", "Line 1: “oops”"),
    ],
)
def test_refusals_name_the_cause_and_the_place(read, text, name, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize(
    ("name", "family", "sequences", "length", "symbols", "states"),
    [
        ("nile.csv", "gaussian", 1, 100, 0, 0),
        ("earthquakes_1900_2006.csv", "poisson", 1, 107, 0, 0),
        ("lambda_phage_NC_001416.1.fa", "categorical", 1, 48_502, 4, 0),
        ("en_ewt-ud-dev.conllu", "categorical", 2001, 25_147, 5494, 17),
    ],
)
def test_published_data(shared, name, family, sequences, length, symbols, states):
    dataset = read_dataset(shared / "data" / name)
    assert starting_scenario(dataset).form.family.family == family
    assert (len(dataset.sequences), dataset.length) == (sequences, length)
    assert (len(dataset.symbols or ()), len(dataset.states)) == (symbols, states)


PIECES = [
    *',;\t\n\n\n "/>#|.-_?()[]{}×0123²',
    "NA",
    "1e999",
    "1,234",
    "a",
    "外",
    "year",
    "state",
    "id",
    "Total",
    "2024-01-31",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["", ".csv", ".fa", ".conllu"]))
def test_any_text_is_read_or_refused_in_a_sentence(pieces, suffix):
    try:
        dataset = Reader(Source("".join(pieces).encode(), "", suffix), ReadOptions(), None).read()
    except InputError as error:
        assert str(error)
    else:
        assert dataset.length > 0
