"""A typed sentence as the words and punctuation that a tagger takes. The vocabulary itself says where to split."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hmmgui.scenario.series import Alphabet
from hmmgui.text.lists import Span

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Scripts written with no spaces between words.
_PUNCTUATION = r"!-/:-@\[-^`{-~¡«»¿।،؟\u2000-\u2bff\u3000-\u303f\uff00-\uff0f\uff1a-\uff20"
_LETTERS = rf"[^\W{_UNSPACED}][^\s{_PUNCTUATION}{_UNSPACED}]*"  # Not \w, which leaves out combining vowel signs.
_PIECE = re.compile(
    r"(?:\w{2,9}://|www\.|[\w.+-]{1,64}@)\S*[\w/]"
    r"|\d+(?:[.,:/]\d+)+"
    r"|(?:[^\W\d]\.){2,}"
    rf"|(?P<word>{_LETTERS}(?:['’-]{_LETTERS})*)"
    r"|(?P<mark>\W)(?P=mark)*|."
)
_LONGEST_WORD = 12  # In pieces.


@lru_cache(2)
def _lower_case(vocabulary: Alphabet) -> frozenset[str]:
    return frozenset(map(str.lower, vocabulary.names))


def split_sentence(text: str, vocabulary: Alphabet) -> Iterator[Span]:
    words = _lower_case(vocabulary)

    def known(start: int, end: int) -> bool:
        return text[start:end].lower() in words

    def parts(start: int, end: int) -> Iterator[Span]:
        """An unknown word with a hyphen or an apostrophe, as the vocabulary would have it: do n't, l' eau."""
        word = text[start:end]
        if "-" in word and known(start + word.index("-"), start + word.index("-") + 1):
            yield from ((start + part.start(), start + part.end()) for part in re.finditer("-|[^-]+", word))
            return
        mark = start + max(word.rfind("'"), word.rfind("’"))
        cuts = [cut for cut in (mark - 1, mark, mark + 1) if mark > start and start < cut < end]
        both = [cut for cut in cuts if known(start, cut) and known(cut, end)]
        either = [cut for cut in cuts if (known(start, cut) if cut > mark else known(cut, end))]
        yield from ((start, cut[0]), (cut[0], end)) if (cut := both or either) else ((start, end),)

    for chunk in re.finditer(r"\S+", text):
        pieces = list(_PIECE.finditer(text, *chunk.span()))
        first = 0
        while first < len(pieces):
            start = pieces[first].start()
            lasts = range(min(len(pieces), first + _LONGEST_WORD) - 1, first - 1, -1)
            last = next((index for index in lasts if known(start, pieces[index].end())), None)
            if last is None and pieces[first]["word"]:
                yield from parts(*pieces[first].span())
            else:
                yield start, pieces[first if last is None else last].end()
            first = (first if last is None else last) + 1
