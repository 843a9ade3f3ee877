import re
from html import unescape

import pytest

from hmmgui.export.prose import has_markup, prose_html


def read(html):
    marked = re.sub(r"<su([bp])>", lambda tag: "_{" if tag[1] == "b" else "^{", re.sub(r"</su[bp]>", "}", html))
    return " ".join(unescape(re.sub(r"<[^>]*>", "", marked)).split())


@pytest.mark.parametrize(
    "text",
    [
        "costs $5 and $6",
        "5$ or 6$",
        "a_ij * b_j * c",
        "<b>bold</b> <script>x</script> &amp; a < b",
        "![x](http://example.org/a.png) [y](z) <http://example.org>",
    ],
)
def test_ordinary_text_and_html_read_as_typed_in_markdown_too(text):
    assert not has_markup(text)
    for markdown in (False, True):
        html = prose_html(text, markdown=markdown)
        assert read(html) == text and set(re.findall(r"<(\w+)", html)) == {"p"}


def test_plain_text_is_never_marked_up():
    text = "*a* _b_ $c$ `d` \\*\n- e\n1. f"
    assert unescape(re.sub("<[^>]*>", "", prose_html(text, markdown=False))) == text and has_markup(text)


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\alpha_t(j)=\sum_{i=1}^N \alpha_{t-1}(i)a_{ij}", "α_{t}(j) = ∑_{i=1}^{N} α_{t−1}(i)a_{ij}"),
        (r"\frac{a+b}{2c}", "(a + b)/(2c)"),
        (r"q = \arg\max_Q p", "q = arg max_{Q} p"),
        (r"\frac12 x", "(1/2)x"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"\frac{P(O,Q)}{P(O)}", "P(O, Q)/P(O)"),
        (r"P(O\mid\lambda) = -1", "P(O ∣ λ) = −1"),
        (r"\max_i \log_2 p", "max_{i} log_{2} p"),
        (r"\hat a + \sqrt{x+1}", "a\u0302 + √(x + 1)"),
        (r"\text{<b>晴} < 1", "<b>晴 < 1"),
        ("a^{", "$a^{$"),
        (r"\def\a{\a\a}\a", r"$\def\a{\a\a}\a$"),
    ],
)
def test_mathematics(tex, shown):
    assert read(prose_html(f"${tex}$", markdown=True)) == shown


def test_emphasis():
    assert "<em>a</em> <strong>b</strong>" in prose_html("*a* **b**", markdown=True)
