"""Ingests a library of CUDA kernels, beside the NVIDIA tools that this calls, and then again unchanged.

The argument is the library. By default it is Faiss (MIT licence), which micromamba installs from conda-forge.
"""

import contextlib
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common

PACKAGE = "libfaiss=1.10.0=cuda129_mkl*"


def faiss() -> Path:
    script = f'source scripts/lib/packages.sh && conda_folder faiss --no-deps "{PACKAGE}"'
    return Path(
        subprocess.check_output(["bash", "-c", script], cwd=common.ROOT, text=True).strip(), "lib/libfaiss.so"
    )


def run_tools(library: Path, folder: Path) -> None:
    """On all cores, as profdb runs them. Status 1 is for an architecture that is too old."""
    subprocess.run(["cuobjdump", "-xelf", "all", library], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def disassemble(cubin: Path) -> None:
        common.run("nvdisasm", "--print-code", "--no-dataflow", cubin, allowed=(0, 1))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(disassemble, folder.glob("*.cubin")))


def main() -> None:
    library = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else faiss()
    with common.scratch() as folder:
        database = folder / "profdb.sqlite"
        tools = common.seconds(lambda: run_tools(library, folder))
        first = common.profdb("ingest", library, "--run", "first", "--db", database)
        size = database.stat().st_size
        again = common.profdb("ingest", library, "--run", "again", "--db", database)
        growth = database.stat().st_size - size
        compare = common.profdb("compare", "first", "again", "--db", database)
        with contextlib.closing(sqlite3.connect(database)) as connection:
            query = "SELECT count(*), count(instructions) FROM compiled_kernels WHERE run_name = 'first'"
            kernels, disassembled = connection.execute(query).fetchone()

    print(
        f"{library.name}: {kernels} kernels, {disassembled} of them disassembled; {size / 1e6:.0f} MB stored"
    )
    common.report(
        "First ingest, over cuobjdump and nvdisasm alone",
        first.seconds / tools,
        at_most=2,
        detail=f"{first.seconds:.1f} s, {tools:.1f} s; {first.peak_bytes / 1e6:.0f} MB of memory",
    )
    common.report(
        "Unchanged, into another run, over the first ingest",
        again.seconds / first.seconds,
        detail=f"{again.seconds:.1f} s; {growth / 1e6:.1f} MB more",
    )
    common.report(
        "Comparing the two, over the first ingest",
        compare.seconds / first.seconds,
        detail=f"{compare.seconds:.1f} s",
    )


if __name__ == "__main__":
    main()
