"""A worker's entry point. Its argument is the database; rules/python/protocol.h has what it is asked."""

import faulthandler
import signal
import sys

from profdb import _core
from profdb._rules import nvrules
from profdb._rules.host import Host


def main() -> None:
    # A rule's folder may be part of an installation, which is not ours to write to.
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr
    faulthandler.enable(_core.WORKER_SOCKET)
    faulthandler.register(signal.SIGTERM, _core.WORKER_SOCKET, chain=True)  # sent when the time is up
    nvrules.install()
    _core.serve_rules(sys.argv.pop(), Host())


if __name__ == "__main__":
    main()
