"""Stands in for NVIDIA's module: `from profdb import ncu_report` is the only change to a script."""

import errno
import os

from . import _core
from ._core import IAction as IAction
from ._core import IContext as IContext
from ._core import IMetric as IMetric
from ._core import IMutableMetric as IMutableMetric
from ._core import INvtxDomainInfo as INvtxDomainInfo
from ._core import INvtxRange as INvtxRange
from ._core import INvtxState as INvtxState
from ._core import IRange as IRange
from ._core import ISourceInfo as ISourceInfo
from ._stored_results import FocusSeverity as FocusSeverity
from ._stored_results import IRuleResult as IRuleResult
from ._stored_results import MarkerKind as MarkerKind
from ._stored_results import MsgType as MsgType
from ._stored_results import SpeedupType as SpeedupType
from .database import AnyPath, IngestResult
from .errors import BadInputError

MsgType_NONE, MsgType_OK, MsgType_OPTIMIZATION, MsgType_WARNING, MsgType_ERR = map(int, MsgType)
SpeedupType_UNKNOWN, SpeedupType_LOCAL, SpeedupType_GLOBAL = map(int, SpeedupType)
FocusSeverity_DEFAULT, FocusSeverity_LOW, FocusSeverity_HIGH = map(int, FocusSeverity)
MarkerKind_SASS, MarkerKind_SOURCE, MarkerKind_NONE = map(int, MarkerKind)


def load_report(file_name: AnyPath) -> IContext:
    """Reads any file that `profdb ingest` can into a private database, which goes with its last object."""
    path = os.fsdecode(file_name)
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    database = _core.Database.temporary()
    result = IngestResult(*database.ingest([path], "report", "", "", "", {}, False)[0])
    if result.report_id is None:
        raise BadInputError(result.error)
    return database.report(result.report_id)
