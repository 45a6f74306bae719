"""The files that a rule depends on, so that an edit to any of them makes it run again."""

import ast
import functools
import glob
import os
import sys
from collections.abc import Iterator

from profdb._rules.folder import is_installed

_DYNAMIC_IMPORTS = (b"import_module", b"__import__")


def helpers_of(file: str) -> list[str]:
    """What it imports, even inside a function, what those import, and the charts that any of them names."""
    folder = os.path.dirname(file)
    found = {file}
    waiting = [file]
    while waiting:
        for name in _names_in(waiting.pop()):
            new = set(_files_behind(name, folder)) - found
            found |= new
            waiting += [helper for helper in new if helper.endswith(".py")]
    return sorted(found - {file})


@functools.cache
def _names_in(file: str) -> set[str]:
    """Of top-level modules, and of chart files."""
    with open(file, "rb") as stream:
        source = stream.read()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # loading the rule reports it
        return set()

    imports_by_text = any(call in source for call in _DYNAMIC_IMPORTS)
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            names.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            if text.endswith(".chart"):
                names.add(text)
            elif imports_by_text and text.partition(".")[0].isidentifier():
                names.add(text.partition(".")[0])
    return names - {"NvRules"}


def _files_behind(name: str, folder: str) -> Iterator[str]:
    if name.endswith(".chart"):
        candidates = [os.path.join(folder, name)]
    else:
        # A rule may extend sys.path, to reach helpers that several folders share.
        places = [os.path.abspath(place) for place in (folder, *sys.path) if not is_installed(place)]
        candidates = [os.path.join(place, name + ".py") for place in places]
        for package in (os.path.join(place, name) for place in places):
            if not is_installed(package):
                candidates += glob.glob(os.path.join(glob.escape(package), "**", "*.py"), recursive=True)
    return filter(os.path.isfile, candidates)
