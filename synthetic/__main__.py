"""Writes the demo's history of synthetic Nsight Compute reports."""

import argparse
import sys
from pathlib import Path

from .demo import write_demo


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m synthetic", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them; made if missing")
    folder = parser.parse_args().folder
    try:
        reports = write_demo(folder)
    except OSError as error:
        parser.error(str(error))
    print(f"Wrote {len(reports)} synthetic reports to {folder}", file=sys.stderr)


if __name__ == "__main__":
    main()
