"""The methods of `Database` that do what a command does. Each module has one group, with its results."""

from .compare import CompareVerbs
from .export_report import ExportReportVerbs
from .findings import FindingVerbs
from .launches import LaunchVerbs
from .listings import ListingVerbs
from .metrics_frame import MetricsFrameVerbs
from .upkeep import UpkeepVerbs


class AllVerbs(
    CompareVerbs,
    ExportReportVerbs,
    FindingVerbs,
    MetricsFrameVerbs,
    LaunchVerbs,
    ListingVerbs,
    UpkeepVerbs,
):
    """What `Database` inherits."""
