"""The modules of a folder of rules: loaded from source, and kept apart from those of other folders."""

import functools
import importlib.machinery
import importlib.util
import os
import sys
from types import CodeType, ModuleType


@functools.cache
def _compile(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


class _SourceLoader(importlib.machinery.SourceFileLoader):
    """Ignores __pycache__, which misses an edit that keeps a file's size and its second."""

    def get_code(self, fullname: str) -> CodeType:
        return _compile(self.path)


class Folder:
    """While it is open, rules find the folder's other files as modules, like a script those beside it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._rules: dict[str, ModuleType] = {}
        self._set_aside: dict[str, ModuleType] = {}

    def open(self) -> None:
        sys.path.insert(0, self._path)
        sys.path_hooks.insert(0, self._finder_for)
        sys.path_importer_cache.pop(self._path, None)
        sys.modules.update(self._set_aside)

    def close(self) -> None:
        """Two folders may each have a helpers.py."""
        if self._path in sys.path:
            sys.path.remove(self._path)
        sys.path_hooks.remove(self._finder_for)
        ours = [name for name, module in sys.modules.items() if _is_loaded_by_us(module)]
        self._set_aside = {name: sys.modules.pop(name) for name in ours}

    def load_rule(self, file: str) -> ModuleType:
        if file not in self._rules:
            # Not under its own name, which may be that of a module that it imports.
            name = "profdb_rule_" + os.path.splitext(os.path.basename(file))[0].replace(".", "_")
            spec = importlib.util.spec_from_file_location(name, file, loader=_SourceLoader(name, file))
            assert spec is not None
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            exec(_compile(file), vars(module))
            self._rules[file] = module
        return self._rules[file]

    def _finder_for(self, path: str) -> importlib.machinery.FileFinder:
        if not (path + os.sep).startswith(self._path + os.sep) or is_installed(path):
            raise ImportError(path)  # leaves it to the next hook
        extensions = (importlib.machinery.ExtensionFileLoader, importlib.machinery.EXTENSION_SUFFIXES)
        return importlib.machinery.FileFinder(path, extensions, (_SourceLoader, [".py"]))


def _is_loaded_by_us(module: object) -> bool:
    return type(module) is ModuleType and isinstance(vars(module).get("__loader__"), _SourceLoader)


def is_installed(path: str) -> bool:
    """Whether it belongs to Python, an installed package or profdb, rather than to the user's rules."""
    python, profdb = os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__))
    is_package = not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))
    return is_package or (path + os.sep).startswith((python + os.sep, profdb + os.sep))
