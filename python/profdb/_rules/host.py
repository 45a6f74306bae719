"""Describes and applies rule files. Whatever a rule raises ends here."""

import os
import traceback
from dataclasses import dataclass, field
from types import ModuleType

from profdb._core import IContext
from profdb._rules import missing_metrics
from profdb._rules.folder import Folder
from profdb._rules.nvrules import IEvaluator, names_in


@dataclass
class Description:
    """As in rules/python/protocol.h."""

    identifier: str = ""
    title: str = ""
    description: str = ""
    section: str = ""
    required_metrics: list[str] = field(default_factory=list)
    required_rules: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    is_partial: bool = False
    error: str = ""


class Host:
    def __init__(self) -> None:
        self._folders: dict[str, Folder] = {}
        self._open: Folder | None = None

    def describe(self, file: str) -> Description:
        from profdb._rules.helpers import helpers_of  # the workers that only apply rules start without it

        try:
            description = _interview(self._load(file))
        except BaseException as error:  # sys.exit() too
            description = Description(error=_explain(error))
        description.helpers = helpers_of(file)
        return description

    def apply(self, file: str, context: IContext) -> tuple[str, str]:
        """Returns the status, and the reason for it."""
        missing_metrics.forget_lookups()
        try:
            self._load(file).apply(context)
        except BaseException as error:
            if missing := missing_metrics.metrics_to_blame(error):
                return "skipped", "missing metric: " + ", ".join(missing)
            return "failed", _explain(error)
        return "done", ""

    def forget_modules(self) -> None:
        self._switch_to(None)
        self._folders.clear()

    def _load(self, file: str) -> ModuleType:
        path = os.path.dirname(file)
        if path not in self._folders:
            self._folders[path] = Folder(path)
        self._switch_to(self._folders[path])
        return self._folders[path].load_rule(file)

    def _switch_to(self, folder: Folder | None) -> None:
        if folder is self._open:
            return
        if self._open:
            self._open.close()
        if folder:
            folder.open()
        self._open = folder


def _interview(rule: ModuleType) -> Description:
    for function in ("get_identifier", "apply"):
        if not callable(getattr(rule, function, None)):
            return Description(is_partial=True, error=f"{rule.__file__} does not define {function}()")

    def ask(function: str) -> str:
        answer = getattr(rule, function, str)() or ""
        if not isinstance(answer, str):
            raise TypeError(f"{function}() must return a str, not {answer!r}")
        return answer

    if not (identifier := ask("get_identifier")):
        raise ValueError("get_identifier() must return a name")
    evaluator = IEvaluator()
    if hasattr(rule, "evaluate"):
        rule.evaluate(evaluator)
    return Description(
        identifier=identifier,
        title=ask("get_name") or identifier,
        description=ask("get_description"),
        section=ask("get_section_identifier"),
        required_metrics=names_in(evaluator.metrics, "the required metrics"),
        required_rules=names_in(evaluator.rules, "the required rules"),
        parents=names_in(getattr(rule, "get_parent_rules_identifiers", list)() or [], "the parent rules"),
    )


def _explain(error: BaseException) -> str:
    """A line with the exception, then its traceback from the rule's own code onwards."""
    frames = error.__traceback__
    while frames and os.path.dirname(frames.tb_frame.f_code.co_filename) == os.path.dirname(__file__):
        frames = frames.tb_next
    report = traceback.TracebackException(type(error), error, frames)
    summary = next(line for line in report.format_exception_only() if not line.startswith(" "))
    text = summary.splitlines()[0] + "\n" + "".join(report.format()).rstrip()
    return text.encode(errors="backslashreplace").decode()
