"""The verbs that follow kernels from run to run."""

import os
from collections.abc import Mapping
from pathlib import Path

from .. import _core
from .base import AnyPath, Verbs
from .comparison import Comparison
from .gate import Command, GateResult, profile_with
from .history import History
from .options import Aliases, SideName, Texts, arguments_of


class CompareVerbs(Verbs):
    def compare(
        self,
        baseline: SideName,
        candidate: SideName,
        *,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Comparison:
        """Tells whether a build made a kernel slower, and why, as `profdb compare` does.

        Each side is a run, a branch, a commit or a tag. `threshold` is text, such as "5%". The arguments win
        over the settings file, which is `config`, else profdb.toml in the current folder.
        """
        return Comparison(_core.call(self._read(), "compare", arguments_of(locals())))

    def gate(
        self,
        command: Command,
        *,
        baseline: SideName | None = None,
        against: Command | str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        tags: Mapping[str, str] | None = None,
        max_runs: int | None = None,
        keep: AnyPath | None = None,
        markdown: AnyPath | None = None,
        junit: AnyPath | None = None,
        html: AnyPath | None = None,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> GateResult:
        """Profiles a build, stores it and compares it, again while in doubt, as `profdb gate` does.

        `command` is a program and its arguments, in which "{}" becomes a path without an extension. Or it is
        a function that takes that path and writes its file there. `against` profiles the baseline's build in
        the same way, or is one string for `sh -c`.
        """
        arguments = arguments_of(locals()) | {"profile": profile_with(command)}
        if against is not None:
            arguments["against"] = profile_with(
                ["sh", "-c", against] if isinstance(against, str) else against
            )
        return GateResult(_core.call(self._write(create=True), "gate", arguments))

    def history(
        self,
        kernel: str | None = None,
        *,
        metric: str | None = None,
        branch: str | None = None,
        last: int | None = None,
        points: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> History:
        """A metric over runs, by default every kernel's duration, as `profdb history` shows it.

        With `points`, the result prints a row for each run.
        """
        return History(_core.call(self._read(), "history", arguments_of(locals())))

    def write_report(
        self,
        output: AnyPath,
        *,
        baseline: SideName | None = None,
        candidate: SideName | None = None,
        run: SideName | None = None,
        branch: str | None = None,
        last: int | None = None,
        title: str | None = None,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Path:
        """Writes the HTML page of `profdb report`, and returns its path.

        By default it compares the latest run with the one before; `run` gives a page of one run alone.
        """
        _core.call(self._read(), "write_report", arguments_of(locals()))
        return Path(os.fsdecode(output))
