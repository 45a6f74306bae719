"""The verbs that list what is stored."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from .. import _core
from .._run_fields import time_text
from .base import Verbs
from .options import RunName, Texts
from .result import Result

if TYPE_CHECKING:
    import pandas


class Listing(Result):
    """Like an action, it keeps its database open: it reads again when it is printed."""

    def __init__(self, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self.rows: list[dict[str, Any]] = self.to_dict()

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows)


class ListingVerbs(Verbs):
    def list_runs(
        self,
        *,
        branch: str | None = None,
        tag: Mapping[str, str] | None = None,
        before: str | date | None = None,
        older_than: str | None = None,
    ) -> Listing:
        """The runs with their totals, the oldest first, as `profdb runs` lists them."""
        return Listing(self._ask("runs", locals() | {"before": time_text(before)}))

    def list_kernels(
        self,
        text: str | None = None,
        *,
        run: RunName | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Listing:
        """The kernels, most total time first, as `profdb kernels` lists them."""
        return Listing(self._ask("kernels", locals()))

    def list_actions(
        self,
        kernel: str | None = None,
        *,
        run: RunName | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Listing:
        """The launches, with their durations and NVTX ranges, as `profdb actions` lists them."""
        return Listing(self._ask("actions", locals()))
