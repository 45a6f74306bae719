"""What `profdb export` runs, with the database, the folder, a scratch file in it, and "keep" or "prune"."""

import importlib.util
import signal
import sys
from pathlib import Path

from ..errors import Error, NotFoundError

BAD_INPUT = 2


def main(database: str, folder: str, scratch: str, removed_runs: str) -> int:
    # The dataset is in order at every moment, so Ctrl-C can simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        if importlib.util.find_spec("pyarrow") is None:
            raise NotFoundError(
                f"export needs pyarrow: install it for {sys.executable}, "
                "or set PROFDB_PYTHON to a Python of the same version that has it"
            )
        from .dataset import export

        summary = export(database, Path(folder), Path(scratch), prune=removed_runs == "prune")
    except (Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    print(
        f"Runs: {summary.written} written, {summary.unchanged} unchanged, {summary.removed} removed.",
        file=sys.stderr,
    )
    if summary.kept:
        print(
            f"Runs kept that the database no longer has: {summary.kept}; --prune deletes them.",
            file=sys.stderr,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
