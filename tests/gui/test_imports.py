from graphlib import TopologicalSorter

import grimp


def test_the_window_has_no_import_cycle_even_for_types():
    graph = grimp.build_graph("hmmgui", cache_dir=None)
    window = graph.find_descendants("hmmgui.gui")
    imports = {module: graph.find_modules_directly_imported_by(module) & window for module in window}
    assert set(TopologicalSorter(imports).static_order()) == window
