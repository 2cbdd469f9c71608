"""Rules for the package's sources that no run on one Python version can show."""

import ast
import graphlib
import re
from pathlib import Path

BINDING = Path(__file__).parents[2] / "bindings/python"
PACKAGE = [*BINDING.glob("scenedb/*.py"), *BINDING.glob("scenedb/*.pyi")]
MODULES = {path.stem: ast.parse(path.read_text()) for path in PACKAGE}
NATIVE = "\n".join(path.read_text() for path in BINDING.glob("native/*.[ch]"))


def imports_in(tree: ast.AST) -> list[ast.AST]:
    return [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]


def modules_named(statement: ast.AST) -> set[str]:
    words = set(re.findall(r"\w+", ast.unparse(statement)))
    named = words & MODULES.keys()
    from_package = "scenedb" in words or getattr(statement, "level", 0)
    return named or ({"__init__"} if from_package else set())


def test_imports_form_no_circle() -> None:
    """Imports for the type checker count too."""
    graph = {
        name: set().union(*map(modules_named, imports_in(tree))) for name, tree in MODULES.items()
    }
    assert "_scene" in graph["_connection"]
    graphlib.TopologicalSorter(graph).prepare()


def test_no_import_hides_in_a_function() -> None:
    for name, tree in MODULES.items():
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                assert not imports_in(node), f"{name}.{node.name}"


def test_newer_headers_build_a_module_for_older_versions() -> None:
    """native.h gives the reasons. `./dev package` tries it with real interpreters."""
    counting = set(re.findall(r"#define (Py_RETURN_\w+) .*Py_INCREF", NATIVE))
    assert set(re.findall(r"Py_RETURN_\w+", NATIVE)) == counting
    sized = set(re.findall(r"#define (\w+) _\w+_SizeT", NATIVE))
    assert set(re.findall(r'(\w+)\([^()"]*"[\w&!|()]*[syzU]#', NATIVE)) <= sized
