"""Scenarios, data and typed text at the edges of what the window takes."""

import json

import numpy as np

from tests.families.samples import SAMPLES

NUMBERS = ["0", "1", "0.5", "1/3", "25%", "0,3", "2", "3", "7", "-1", "1e-320", "1e300", "1/0", "nan", ""]
WORDS = ["<s>", "=1+1", "a_b & 50%", "\"x'", "外滩", " ", "?", "a", "b", "A", "a, b, ?, a", "a × 40", "w" * 300]
PASTES = [
    "0.5\t0.5\n0.2\t0.8",
    "[[0.1, 0.2, 0.7], [0.3, 0.3, 0.4], [1, 0, 0]]",
    "1 2 3 50 51 2 1 49",
    "day,mm\n1,0.5\n2,3.25\n3,\n4,9.5\n5,0.25",
    "the/D dog/N runs/V\na/D cat/N sleeps/V",
    ">gene\nACGTTGCANNACGT",
    "\x00\n\n",
    ">a\nAC-GT\n>b\nA--GT\n>c\nACTG-",
    "N V end\n<s> 0.75 0.25 0\nN 0.1 0.6 0.3\nV 0.5 0 0.5",
    "(1, 2, 0.5), (?, 1, 3)",
]


def _symbols(names, probabilities):
    return {"family": "categorical", "symbols": names, "probabilities": probabilities}


def _scenario(emission, *sequences, **other):
    model = {"format": 1, "states": ["A", "B"], "start": [0.5, 0.5], "transition": [[0.9, 0.1], [0.2, 0.8]]}
    listed = [each if isinstance(each, dict) else {"observations": each} for each in sequences]
    return model | ({"emission": emission} if emission else {}) | {"sequences": listed} | other


def scenarios():
    random = np.random.default_rng(0)
    coin, sure = _symbols(["a", "b"], [[0.7, 0.3], [0.1, 0.9]]), _symbols(["a", "b"], [[1, 0], [0, 1]])
    gaussian = {"family": "gaussian", "means": [0, 5], "variances": [1, 1e-4]}
    kinds = ["student-t", "multivariate mixture", "mixed", "track", "two sensors"]
    return {
        **{kind: _scenario(SAMPLES[kind].emission, SAMPLES[kind].observations, format=2) for kind in kinds},
        "likelihoods": _scenario({"family": "likelihoods"}, [[0.2, 3], None, [0, 1e-300]], format=2),
        "grouped": _scenario(
            coin, *(list("abba"[:k]) for k in [1, 2, 3, 4] * 10), format=2, groups={"<b>": ["A", "B"]}
        ),
        "chain": _scenario(None, ["A", "B", None, "B"], ["B"]),
        "periodic-chain": _scenario(None, ["A", "A"], transition=[[0, 1], [1, 0]]),
        "ending-chain": _scenario(None, ["A", "B"], transition=[[0.5, 0.5], [0, 0.6]], end=[0, 0.4]),
        "partial": _scenario(
            _symbols(["a", "b"], [[0.02, 0.001], [0, 0.3]]),
            list("abb"),
            partial=True,
            start=[0.2, 0.1],
            transition=[[0.1, 0.3], [0.2, 0]],
        ),
        "ending": _scenario(coin, list("abba"), transition=[[0.5, 0.4], [0.2, 0.5]], end=[0.1, 0.3]),
        "silent-hub": _scenario(
            _symbols(["a", "b"], [None, [0.9, 0.1], None, [0.2, 0.8]]),
            list("abba"),
            ["b"],
            states=["out", "A", "hub", "B"],
            silent=["hub", "out"],
            start=[0, 0, 1, 0],
            transition=[[0, 0.1, 0.9, 0], [0.25, 0.75, 0, 0], [0, 0.7, 0, 0.3], [0.45, 0, 0.05, 0.5]],
        ),
        "silent-skip": _scenario(
            {"family": "gaussian", "means": [0, None, 5], "variances": [1, None, 2]},
            [0.1, None, 4, 6],
            states=["A", "skip", "B"],
            silent=["skip"],
            start=[0.9, 0, 0.1],
            transition={"A": {"A": 0.6, "skip": 0.4}, "skip": {"B": 0.5}, "B": {"B": 0.7, "skip": 0.3}},
            end=[0, 0.5, 0],
        ),
        "cannot-stop": _scenario(sure, list("aba"), transition=[[0.5, 0.5], [0.2, 0.5]], end=[0, 0.3]),
        "one-state": _scenario(_symbols(["a"], [[1]]), ["a"], states=["A"], start=[1], transition=[[1]]),
        "empty": _scenario(coin, [], [None, None, None], ["a"]),
        "no-sequence": _scenario(coin),
        "impossible": _scenario(sure, list("aab"), list("aa"), transition=[[1, 0], [0, 1]]),
        "outliers": _scenario(gaussian, [0.1, 5, 1e9, None, -1e150, 5], [3, 3, 3]),
        "counts": _scenario({"family": "poisson", "rates": [0, 30]}, [0, 31, 1000000, None, 0]),
        "names": _scenario(
            _symbols([" ", "=1+1", "外滩 & 50%"], [[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]]),
            {"name": "<b>", "observations": [" ", "=1+1", " "], "states": ["<s>", "\"x'", "<s>"]},
            states=["<s>", "\"x'"],
            title="<i>&",
        ),
        "long": _scenario(coin, random.choice(["a", "b"], 30_000).tolist(), list("ab")),
        "wide": _scenario(
            _symbols([f"w{k}" for k in range(80)], random.dirichlet(np.ones(80), 60).tolist()),
            [f"w{k}" for k in random.integers(80, size=40)],
            states=[f"S{k}" for k in range(60)],
            start=[1 / 60] * 60,
            transition=random.dirichlet(np.ones(60), 60).tolist(),
        ),
    }


def _table(header, rows):
    return "\n".join(",".join(map(str, row)) for row in [header, *rows])


def write_odd_files(folder):
    walk = np.random.default_rng(0).normal(size=(120, 2)).cumsum(axis=0).round(2)
    texts = {f"{name}.json": json.dumps(scenario) for name, scenario in scenarios().items()} | {
        "rain.csv": PASTES[3],
        "tagged.txt": PASTES[4],
        "gene.fa": PASTES[5],
        "prose.txt": "It was the best of times, it was the worst of times.\nIt was the age of wisdom.",
        "prices.csv": _table(
            ["date", "close"], zip(np.datetime64("2024-01-01") + range(120), 90 + walk[:, 0], strict=True)
        ),
        "track.csv": _table(["id", "class", "x", "y"], ([k // 20, "ab"[k // 60], *xy] for k, xy in enumerate(walk))),
        "aligned.fa": PASTES[7],
        "words.txt": "我们 喜欢 学习\n今天 天气 很 好\n他们 喜欢 今天",
        "cut-short.json": '{"format": 1, "states": ["A"',
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in texts]
