"""Many pages at once: a run of steps as a GIF or a PDF, and an article as a PDF."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QPainter, QTextDocument

from hmmgui.export.article import STYLE, Article
from hmmgui.export.painting.drawings import font, paint
from hmmgui.export.painting.pictures import contents, memory_file, pdf_writer, to_image
from hmmgui.export.slides import Slide
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Plot

_MARGIN = 16
_TEXT_HEIGHT = 200
_MILLISECONDS = 1200
_PRINT_SCALE = 2.5
_FIGURE_SCALE = 0.85  # So that a figure's type is no larger than the text's.
_A4, _TEXT_AREA = QSize(794, 1123), QSize(680, 1010)


def slides_pdf(slides: Iterable[Slide]) -> bytes:
    with memory_file() as buffer:
        painter, writer = QPainter(), None
        try:
            for slide in slides:
                if writer is None:
                    writer = pdf_writer(buffer, _size(slide))
                    painter.begin(writer)
                else:
                    writer.newPage()
                _paint_slide(painter, slide)
        finally:
            painter.end()
    return contents(buffer)


def slide_image(slide: Slide) -> QImage:
    image = QImage(_size(slide), QImage.Format.Format_RGB888)
    with QPainter(image) as painter:
        _paint_slide(painter, slide)
    return image


def slides_gif(slides: Iterable[Slide]) -> bytes:
    from PIL import Image

    def frames() -> Iterator[Image.Image]:
        for slide in slides:
            image = slide_image(slide)
            size = image.width(), image.height()
            frame = Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "RGB", image.bytesPerLine())
            yield frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    rest = frames()
    next(rest).save(gif := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=_MILLISECONDS, loop=0)
    return gif.getvalue()


def article_pdf(article: Article, tick: Callable[[float], object]) -> bytes:
    with memory_file() as buffer:
        writer = pdf_writer(buffer, _A4)
        with QPainter(writer) as painter:
            for number, page in enumerate(_article_pages(article, tick)):
                if number:
                    writer.newPage()
                _paint_page(painter, page, number)
    return contents(buffer)


def article_images(article: Article, width: int) -> Iterator[QImage]:
    """The pages of the PDF, each laid out when it is asked for."""
    scale = width / _A4.width()
    for number, page in enumerate(_article_pages(article, lambda _share: None)):
        image = QImage(_A4 * (2 * scale), QImage.Format.Format_RGB32)  # Small type is clearest scaled down.
        image.fill(QColor(LIGHT.paper))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(2 * scale, 2 * scale)
            _paint_page(painter, page, number)
        yield image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class _Piece(NamedTuple):
    """One page of a part's own document, and how far down the article's page it stands."""

    document: QTextDocument
    page: int
    top: float


def _article_pages(article: Article, tick: Callable[[float], object]) -> Iterator[list[_Piece]]:
    """On A4. Qt would break a page anywhere, so each part is laid out alone and moved down whole."""
    images: list[QImage] = []

    def embed(figure: Drawing | Plot) -> str:
        images.append(to_image(figure, _PRINT_SCALE))
        width = min(_TEXT_AREA.width() - 10, round(_FIGURE_SCALE * images[-1].width() / _PRINT_SCALE))
        return f'<img src="figure{len(images)}" width="{width}">'

    pieces: list[_Piece] = []
    top, full = 0.0, _TEXT_AREA.height()
    for index, part in enumerate(article.parts(embed)):
        tick(index / len(article.blocks))
        document = QTextDocument()
        document.setDefaultFont(font(13))
        document.setDefaultStyleSheet(STYLE)
        document.setPageSize(QSizeF(_TEXT_AREA))
        document.setHtml(part)
        while images:
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"figure{len(images)}"), images.pop())
        bottom = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom()
        for page in range(document.pageCount()):
            height = min(full, bottom - page * full)
            if top and top + height > full:
                yield pieces
                pieces, top = [], 0
            pieces.append(_Piece(document, page, top))
            top += height + 4
    yield pieces


def _paint_page(painter: QPainter, pieces: list[_Piece], index: int) -> None:
    width, full = _TEXT_AREA.width(), _TEXT_AREA.height()
    painter.setFont(font(11))
    painter.setPen(QColor(LIGHT.muted))
    painter.drawText(
        QRectF(0, (_A4.height() + full) / 2, _A4.width(), 30), Qt.AlignmentFlag.AlignCenter, str(index + 1)
    )
    for document, page, top in pieces:
        painter.save()
        painter.translate((_A4.width() - width) / 2, (_A4.height() - full) / 2 + top - page * full)
        document.drawContents(painter, QRectF(0, page * full, width, full))
        painter.restore()


def _size(slide: Slide) -> QSize:
    width = sum(drawing.width for drawing in slide.drawings)
    return QSize(round(width) + 2 * _MARGIN, round(slide.drawings[0].height) + _TEXT_HEIGHT + 2 * _MARGIN)


def _paint_slide(painter: QPainter, slide: Slide) -> None:
    size = _size(slide)
    painter.fillRect(0, 0, size.width(), size.height(), QColor(slide.drawings[0].background))
    left = float(_MARGIN)
    for drawing in slide.drawings:
        painter.save()
        painter.translate(left, _MARGIN)
        painter.setClipRect(QRectF(0, 0, drawing.width, drawing.height))
        paint(painter, drawing)
        painter.restore()
        left += drawing.width
    text = QTextDocument()
    text.setDefaultFont(font(14))
    text.setHtml(slide.html)
    text.setTextWidth(size.width() - 2 * _MARGIN)
    shrink = min(1.0, _TEXT_HEIGHT / text.size().height())
    painter.save()
    painter.translate(_MARGIN, size.height() - _MARGIN - _TEXT_HEIGHT)
    painter.scale(shrink, shrink)
    text.drawContents(painter)
    painter.restore()
