"""The CPU time of a cold unity build, now and at the last release.

python3 bench/build_time.py
"""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

from common import ROOT

RELEASE = "4c659f4"
TARGET = 0.5


def build_seconds(commit: str, *options: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        environment = {**os.environ, "CCACHE_DISABLE": "1", "PROFDB_BUILD_DIR": "build"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [Path(folder, "scripts/build"), *options], env=environment, stdout=subprocess.DEVNULL, check=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    then, now = build_seconds(RELEASE), build_seconds("HEAD", "-DCMAKE_UNITY_BUILD=ON")
    print(f"{RELEASE}: {then:.0f} s of CPU time; HEAD: {now:.0f} s; ratio {now / then:.2f} (target {TARGET})")


if __name__ == "__main__":
    main()
