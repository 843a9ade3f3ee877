"""Chinese names and words stay whole in a formula, and are copied and exported as they were typed."""

from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication

from hmmgui.export.article import Article
from hmmgui.figures.palette import LIGHT
from hmmgui.steps.formula.tree import Span, joined
from hmmgui.steps.rendering import JOINER, step_html
from hmmgui.steps.step import Line, Step

WORDS = ["中国科学院", "盒1", "研究", "马尔可夫"] * 5
STEP = Step("", lines=(Line(Span("words"), (joined(" / ", [Span(word, bold=True) for word in WORDS]),)),))


def test_no_line_ends_inside_a_word(qapp):
    document = QTextDocument()
    document.setHtml(step_html(STEP, LIGHT, compact=True))
    for width in range(200, 400, 7):
        document.setTextWidth(width)
        assert document.size().height() > 50
        block = document.firstBlock()
        starts = [block.layout().lineAt(k).textStart() for k in range(1, block.layout().lineCount())]
        assert starts and all(block.text()[start - 1] == " " for start in starts)


def test_copied_and_exported_words_have_nothing_hidden_in_them(window):
    window.session.explain(STEP)
    window.stage.explanation.selectAll()
    window.stage.explanation.copy()
    assert " / ".join(WORDS) in QApplication.clipboard().text()
    QApplication.clipboard().clear()
    article = Article("", [STEP])
    assert JOINER not in article.html(str) + article.fragment(str)
