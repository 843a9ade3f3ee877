"""What it means when a class of words, such as ‹Aa…x›, stands in for a word outside the vocabulary."""

from hmmgui.i18n import N_, _
from hmmgui.scenario.characters import FIRST_DIGIT, FIRST_LETTER, LATER_DIGIT, LATER_LETTER
from hmmgui.text.numerals import shorten

_KINDS = {
    "Aa": N_("a capitalised word"),
    "AA": N_("a word in capitals"),
    "a": N_("a lower-case word"),
    "9": N_("a number"),
    "9a": N_("a mix of digits and letters"),
    "#": N_("a run of signs"),
    "?": N_("any word at all"),
    "-": N_("a word with a hyphen"),
    ".": N_("a word with signs in it"),
}


def stand_in_remark(word: str, symbol: str, by_character: bool = False) -> str:
    if word == symbol or word.isspace():
        return ""
    if by_character:
        if symbol in (LATER_DIGIT, LATER_LETTER):
            text = _("“{word}” continues a run of digits or letters, so it is {symbol}, which cannot begin a word.")
        elif symbol in (FIRST_DIGIT, FIRST_LETTER):
            text = _("“{word}” begins a run of digits or letters, so it is {symbol}.")
        else:
            text = _("“{word}” is not in the vocabulary, so “{symbol}” stands in for it.")
        return text.format(word=word, symbol=symbol)
    shape, _dots, ending = symbol[1:-1].partition("…")
    kind = _KINDS.get(shape) or _KINDS.get(shape[-1:], "")
    if symbol == word.lower() or not kind:
        text, kind = _("“{word}” is not in the vocabulary, so “{symbol}” stands in for it."), ""
    elif ending:
        text = _("“{word}” is not in the vocabulary, so {symbol} stands in for it: {kind} that ends in “{ending}”.")
    else:
        text = _("“{word}” is not in the vocabulary, so {symbol} stands in for it: {kind}.")
    return text.format(word=shorten(word, 40), symbol=shorten(symbol, 40), kind=kind and _(kind), ending=ending)
