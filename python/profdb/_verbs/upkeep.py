"""The verbs that look after a database. docs/upkeep.md describes their results."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from .._run_fields import time_text
from ..errors import BadInputError, InvalidArgumentError
from .base import AnyPath, Verbs, path_texts
from .options import Named, Texts, name_of
from .result import Result


class Removal(Result):
    @property
    def runs(self) -> list[str]:
        """The names of the runs, the oldest first."""
        return [row["run"] for row in self._data]


class Merge(Result):
    @property
    def ok(self) -> bool:
        """False if a database could not be read, or a run was left out because its name is taken."""
        return self._outcome.status == 0


class Check(Result):
    """True for a sound database, so `assert database.check()` shows any problems."""

    @property
    def problems(self) -> list[str]:
        return [row["problem"] for row in self._data]

    @property
    def ok(self) -> bool:
        return not self._data

    def __bool__(self) -> bool:
        return self.ok


class UpkeepVerbs(Verbs):
    def edit(
        self,
        run: str | int | Named,
        *,
        name: str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        time: str | date | None = None,
        tags: Mapping[str, str] | None = None,
        tag: Mapping[str, str] | Texts | None = None,
        untag: Texts | None = None,
        note: str | None = None,
        unset: Texts | None = None,
    ) -> Result:
        """Corrects a run, as `profdb edit` does.

        `unset` clears its "commit", "branch" or "note", or the "command_line" or "host" of its reports.
        """
        texts = _given(name=name, commit=commit, branch=branch, time=time_text(time), note=note)
        lists = {"tag": _tags(tags, tag), "untag": untag, "unset": unset}
        return Result(self._change("edit", {"run": run, **texts, **lists}))

    def remove(
        self,
        runs: str | Named | Iterable[str | Named] = (),
        *more: str | Named,
        branch: str | None = None,
        tags: Mapping[str, str] | None = None,
        tag: Mapping[str, str] | Texts | None = None,
        before: str | date | None = None,
        older_than: str | None = None,
        thin: bool = False,
        dry_run: bool = False,
    ) -> Removal:
        """Deletes the runs that are named and meet all conditions, as `profdb rm` does."""
        named: Any = [runs] if isinstance(runs, str | int) or hasattr(runs, "run_id") else runs
        names = [name_of(run) for run in [*named, *more]]
        if (
            runs != () and not names
        ):  # a list that came out empty must not mean "all that meet the conditions"
            raise InvalidArgumentError("the list of runs to remove is empty")
        texts = _given(branch=branch, before=time_text(before), older_than=older_than)
        arguments = {"run": names, "tag": _tags(tags, tag), "thin": thin, "dry_run": dry_run, **texts}
        return Removal((self._ask if dry_run else self._change)("rm", arguments))

    def merge(
        self,
        others: AnyPath | Iterable[AnyPath],
        *,
        prefix: str | None = None,
        restore: bool = False,
        check: bool = True,
    ) -> Merge:
        """Copies the runs of other databases into this one, as `profdb merge` does.

        A bad file or a name that is taken does not stop the rest. Afterwards it raises BadInputError, unless
        `check` is false.
        """
        arguments = {"other": path_texts(others), "prefix": prefix, "restore": restore}
        result = Merge(self._change("merge", arguments, create=True))
        if check and not result.ok:
            raise BadInputError(repr(result))
        return result

    def check(self) -> Check:
        """Verifies the pages, references and contents, as `profdb check` does."""
        return Check(self._ask("check", {}))

    def backup(self, file: AnyPath) -> Result:
        """Makes a consistent copy, as `profdb backup` does."""
        return Result(self._ask("backup", {"file": file}))


def _given(**texts: str | None) -> dict[str, object]:
    """Empty text is more likely an unset variable than "any branch"."""
    for name, text in texts.items():
        if text == "":
            raise InvalidArgumentError(f"`{name}` needs a value")
    return dict(texts)


def _tags(tags: Mapping[str, str] | None, tag: Mapping[str, str] | Texts | None) -> dict[str, str]:
    """`tags` as in `ingest`, and `tag` as on the command line."""
    if tag is None or isinstance(tag, Mapping):
        return {**(tags or {}), **(tag or {})}
    pairs = [text.partition("=") for text in ([tag] if isinstance(tag, str) else tag)]
    if not all(key and equals for key, equals, _ in pairs):
        raise InvalidArgumentError(f"`tag` takes a mapping or KEY=VALUE, not {tag!r}")
    return {**(tags or {}), **{key: value for key, _, value in pairs}}
