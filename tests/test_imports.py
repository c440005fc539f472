"""import-linter holds the order of the top folders. Within them, subjects refer to each other."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others_not_even_late_or_for_types():
    packages = ("rota", "actors", "drain", "persistence", "workshop", "lifecycle")
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()
