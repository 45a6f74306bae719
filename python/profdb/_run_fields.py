"""The run that new reports go into, in the form that the extension takes."""

from collections.abc import Mapping
from datetime import date

RunFields = tuple[str, str, str, str, dict[str, str]]


def run_fields(
    run: str | None,
    commit: str | None,
    branch: str | None,
    time: str | date | None,
    tags: Mapping[str, str] | None,
) -> RunFields:
    when = time.isoformat() if isinstance(time, date) else time
    return run or "", commit or "", branch or "", when or "", dict(tags or {})
