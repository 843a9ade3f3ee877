"""The trellis as a Drawing: numbered cells, or a heat map when zoomed out. Only what is in view is laid out."""

from dataclasses import replace

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.trellis.cells import cell_shapes
from hmmgui.figures.trellis.heat import heat_shapes
from hmmgui.figures.trellis.layout import Layout, Viewport, natural_size
from hmmgui.figures.trellis.scene import Overlay, PathLine, Scene
from hmmgui.steps.trace import Trace

__all__ = ["Layout", "Overlay", "PathLine", "Scene", "Viewport", "draw", "natural_size", "trellis_drawing"]


def draw(scene: Scene, layout: Layout, palette: Palette) -> Drawing:
    """A cell's target is its Place, with no layer."""
    if scene.board.rival is not None:
        rival = PathLine(scene.board.rival, palette.ink, 2, dashed=True)
        scene = replace(scene, overlay=replace(scene.overlay, paths=[*scene.overlay.paths, rival]))
    shapes = heat_shapes(scene, layout, palette) if layout.mode == "heat" else cell_shapes(scene, layout, palette)
    return Drawing(layout.width, layout.height, palette.paper, shapes)


def trellis_drawing(
    trace: Trace,
    index: int,
    palette: Palette,
    width: float | None = None,
    height: float | None = None,
    *,
    scale: float = 1,
    viewport: Viewport | None = None,
    overlay: Overlay | None = None,
) -> Drawing:
    """One step; −1 is the last. Without a size it takes its natural one, and without a viewport it shows the step."""
    scene = Scene(trace.board(index), trace[index].marks, overlay or Overlay())
    natural_width, natural_height = natural_size(scene.board, scale)
    size = width or natural_width, height or natural_height
    viewport = viewport or Layout(scene.board, Viewport(), *size, scale).following(scene)
    return draw(scene, Layout(scene.board, viewport, *size, scale), palette)
