"""Tells a rule that stopped for want of a metric, which is skipped, from one that failed.

Few rules declare their metrics. They look one up, get nothing, and then trip or give up. So we note the
lookups that found nothing, and see whether the exception is the consequence.
"""

from profdb._core import IAction, IMetric

_not_found: dict[str, None] = {}  # an ordered set


class RuleAborted(SystemError):
    """From NvRules.raise_exception()."""


def watch_lookups() -> None:
    find = IAction.metric_by_name

    def metric_by_name(self: IAction, metric_name: str) -> IMetric | None:
        metric = find(self, metric_name)
        if metric is None:
            _not_found[metric_name] = None
        return metric

    def subscript(self: IAction, metric_name: str, /) -> IMetric:
        metric = metric_by_name(self, metric_name)
        if metric is None:
            raise KeyError(metric_name)
        return metric

    IAction.metric_by_name = metric_by_name  # type: ignore[method-assign]
    IAction.__getitem__ = subscript  # type: ignore[method-assign]


def forget_lookups() -> None:
    _not_found.clear()


def metrics_to_blame(error: BaseException) -> list[str]:
    """Empty where the exception has another cause."""
    if isinstance(error, KeyError):
        return [name for name in _not_found if error.args == (name,)]
    if isinstance(error, AttributeError):
        used_none_as_metric = error.obj is None and hasattr(IMetric, error.name or "")
        return list(_not_found) if used_none_as_metric else []
    if isinstance(error, RuleAborted):
        words = str(error).replace(",", " ").split()
        named = [name for name in _not_found if name in words]
        return named or (list(_not_found) if "missing" in str(error).lower() else [])
    return []
