from graphlib import TopologicalSorter

import grimp


def test_the_package_has_no_import_cycle_even_for_types():
    graph = grimp.build_graph("hmmgui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
