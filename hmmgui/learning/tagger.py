"""The emissions of a tagger: words, and the stand-ins that take the place of words never seen.

Rare words are the best guide to unseen ones. So each class of shape and ending gets the tags of the rare words in it,
leaning on the next wider class where those are few, as in Brants's TnT (2000).
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Floats
from hmmgui.scenario.words import ANY_WORD, word_classes

_RARE = 10  # The most occurrences of a rare word.
_LEAST_MEMBERS = 3  # Rare words that a class needs to become a symbol.
_WIDER_CLASS_WEIGHT = 8.0
_GUESS_WEIGHT = 0.3  # What a known word's class counts for, against its own occurrences.
_OTHER_CASE_SHARE = 0.7
_NEGLIGIBLE = 1e-3


def tagger_emissions(words: Sequence[str], counts: Floats) -> tuple[tuple[str, ...], Floats]:
    """The symbols, which begin with `words`, and P(symbol | tag). counts[w, i] is how often word w had tag i."""
    totals = counts.sum(axis=1)
    rare = [index for index, total in enumerate(totals.tolist()) if 0 < total <= _RARE]
    classes, unseen = _classes([words[index] for index in rare], counts[rare] / totals[rare, None])
    any_case: dict[str, Floats] = {}
    for word, row in zip(words, counts, strict=True):
        any_case[word.lower()] = any_case.get(word.lower(), 0) + row
    known = dict(zip(words, counts, strict=True))
    # “Table”, seen only at the start of a sentence, also speaks for “table”.
    known |= {word: np.zeros(counts.shape[1]) for word in any_case if word not in known}
    limits.SYMBOLS.check(len(known) + len(classes))
    limits.EMISSION_CELLS.check((len(known) + len(classes)) * counts.shape[1])
    weights = {}
    for word, row in known.items():
        guess = next(classes[name] for name in word_classes(word) if name in classes)
        if (others := any_case[word.lower()] - row).any():
            guess = guess + _OTHER_CASE_SHARE * (others / others.sum() - guess)
        tags = (row + _GUESS_WEIGHT * guess) / (row.sum() + _GUESS_WEIGHT)
        weights[word] = np.where((tags < _NEGLIGIBLE * tags.max()) & (row == 0), 0, tags) * max(row.sum(), 0.5)
    # Good and Turing: as many of the next words will be new as have now been seen once.
    novelty = max(int((totals == 1).sum()), 1) / sum(unseen.values())
    for name, tags in classes.items():
        weights[name] = weights.get(name, 0) + tags * unseen[name] * novelty
    table = np.array(list(weights.values())).T
    return tuple(weights), np.ascontiguousarray(table / table.sum(axis=1, keepdims=True))


def _classes(rare_words: list[str], tags: Floats) -> tuple[dict[str, Floats], dict[str, float]]:
    """For each class, P(tag | class), and in proportion how many unseen words will fall to it."""
    chains = [word_classes(word) for word in rare_words]
    members = Counter(name for chain in chains for name in chain)
    chains = [[name for name in chain[:-1] if members[name] >= _LEAST_MEMBERS] + [ANY_WORD] for chain in chains]
    sums = {ANY_WORD: np.zeros(tags.shape[1])}
    wider: dict[str, str] = {}
    for chain, row in zip(chains, tags, strict=True):
        for name in reversed(chain):  # So that each class is listed after its wider one.
            sums[name] = sums.get(name, 0) + row
        wider.update(pairwise(chain))
    classes: dict[str, Floats] = {}
    for name, row in sums.items():
        prior = classes[wider[name]] if name in wider else 1 / len(row)
        classes[name] = (row + _WIDER_CLASS_WEIGHT * prior) / (members[name] + _WIDER_CLASS_WEIGHT)
    narrowest = Counter(chain[0] for chain in chains)
    return {name: classes[name] for name in sorted(classes)}, {name: narrowest[name] + 0.5 for name in classes}
