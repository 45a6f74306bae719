"""The verbs that apply rules, and list what they found. docs/findings.md describes each field."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from .. import _results
from .base import AnyPath, Verbs, path_texts
from .options import Aliases, RunName, Texts
from .result import Result, frame_of

if TYPE_CHECKING:
    import pandas


class _NotedResult(Result):
    @property
    def notes(self) -> list[str]:
        """What the command prints on stderr."""
        return [line for note in self._outcome.notes() for line in note.splitlines()]


class Findings(_NotedResult):
    """What rules found, most time at stake first."""

    @cached_property
    def findings(self) -> list[_results.Finding]:
        return self._rows(_results.Finding)

    @property
    def passed(self) -> bool:
        """False where the command exits with 1, for its `fail_on`."""
        return self._outcome.status == 0

    def assert_passed(self) -> None:
        """For a test: raises AssertionError, with the findings as its message, unless `passed`."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(repr(self))

    def to_sarif(self) -> str:
        return self._outcome.text("sarif")

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each finding."""
        return frame_of(_results.Finding, self.findings)


class RuleRun(_NotedResult):
    """What applying rules did."""

    @cached_property
    def tallies(self) -> list[_results.RuleTally]:
        """One for each rule that had something to do. The first three numbers count launches, or runs."""
        return self._rows(_results.RuleTally)


class FindingVerbs(Verbs):
    def findings(
        self,
        run: RunName | None = None,
        *,
        baseline: RunName | None = None,
        kernel: Texts | None = None,
        action: int | None = None,
        baseline_action: int | None = None,
        rule: Texts | None = None,
        type: Texts | None = None,
        origin: Literal["report", "rerun"] | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        fail_on: Literal["optimization", "warning", "error", "new"] | None = None,
        limit: int | None = None,
        all: bool = False,
        verbose: bool = False,
        source_root: AnyPath | None = None,
    ) -> Findings:
        """Each kernel's bottleneck and what rules found, as `profdb findings` lists them.

        Without `run`, it lists every finding of history as it was last seen. `action` takes one launch
        instead, and `baseline_action` a launch of any kernel to hold it against.
        """
        return Findings(self._ask("findings", locals()))

    def run_rules(
        self,
        rules: AnyPath | Iterable[AnyPath] | None = None,
        *,
        rule: Texts | None = None,
        run: RunName | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        timeout: float | None = None,
        jobs: int | None = None,
        retry_failed: bool = False,
        force: bool = False,
    ) -> RuleRun:
        """Applies rules to the launches that they have not seen, as `profdb rules run` does.

        `rules` are folders or files of .py and .sql rules, "ncu" or "builtin"; by default the built-in ones.
        """
        rules = None if rules is None else path_texts(rules)
        return RuleRun(self._change("rules run", locals()))
