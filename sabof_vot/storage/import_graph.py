"""The source files and installed libraries that a module depends on, found without importing it."""

import ast
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path


def find_dependencies(
    module_names: Iterable[str], excluded_modules: Collection[str] = ()
) -> dict[str, Path | list[str]]:
    """Follow the import statements of `module_names` transitively.

    Args:
        module_names: Importable modules. Their packages, and this one, are always read as source.
        excluded_modules: Modules that are neither included nor followed.

    Returns:
        By module name, its file; or, for an installed library, its distributions' names and versions.

    Raises:
        ModuleNotFoundError: One of `module_names` has no file.
    """
    module_names = list(module_names)
    for name in module_names:
        if _find_module_file(name) is None:
            raise ModuleNotFoundError(f"cannot find the source of module {name!r}", name=name)
    source_packages = {"sabof_vot", *(name.partition(".")[0] for name in module_names)}
    dependencies: dict[str, Path | list[str]] = {}
    # A package that is only the parent of an imported module runs its top level, but none of its functions.
    pending, visited = [(name, True) for name in module_names], set()
    while pending:
        name, includes_functions = item = pending.pop()
        top_name, parent_name = name.partition(".")[0], name.rpartition(".")[0]
        if item in visited or name in excluded_modules or top_name in sys.stdlib_module_names:
            continue
        visited.add(item)
        if top_name not in source_packages and (versions := _get_library_versions(top_name)):
            dependencies[top_name] = versions
        elif path := _find_module_file(name):
            dependencies[name] = path
            pending += [(parent_name, False)] if parent_name else []
            if path.suffix == ".py":
                package = name if path.stem == "__init__" else parent_name
                imports = _parse_imports(path.read_bytes(), package, includes_functions=includes_functions)
                pending += [(imported_name, True) for imported_name in imports]
    return dependencies


@cache
def _parse_imports(source: bytes, package: str, *, includes_functions: bool) -> list[str]:
    """Return every imported name that may be a module."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a file that does not compile imports nothing
        return []
    names = []
    for node in _walk_statements(tree, includes_functions=includes_functions):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names


def _walk_statements(node: ast.AST, *, includes_functions: bool) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr) and (includes_functions or not isinstance(child, ast.FunctionDef)):
            yield child
            yield from _walk_statements(child, includes_functions=includes_functions)


def _find_module_file(name: str) -> Path | None:
    """Locate a module as the import system would. `find_spec` alone would import its parent packages."""
    top_name, *inner_names = name.split(".")
    spec = _find_top_level_spec(top_name)
    for inner_name in inner_names:
        directories = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(inner_name, list(directories)) if directories else None
    return Path(spec.origin) if spec and spec.origin and Path(spec.origin).is_file() else None


def _find_top_level_spec(name: str) -> ModuleSpec | None:
    try:
        return find_spec(name)
    except ValueError:  # a module without a spec, such as `__main__`
        return None


@cache
def _get_library_versions(top_name: str) -> list[str]:
    """Return "NAME VERSION" per distribution, or [] for an editable install, whose code may change."""
    spec = _find_top_level_spec(top_name)
    if spec is None or spec.origin is None:
        return []
    site_directory = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    return sorted(
        f"{name} {distribution.version}"
        for name in set(_get_package_distributions().get(top_name, ()))
        for distribution in metadata.distributions(name=name, path=[str(site_directory)])
        if any(site_directory.glob("*.dist-info"))
    )


_get_package_distributions = cache(metadata.packages_distributions)
