import os
import sys
from pathlib import Path

import pytest
from browser import shared_browser
from builds import Builds
from harness import BUILD, Profdb

from synthetic import write_demo
from synthetic.demo_model import write_demo_model
from synthetic.demo_traces import write_demo_traces

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(tmp_path):
    """The command line, with a database of its own that does not exist yet."""
    return Profdb(tmp_path)


@pytest.fixture
def builds(cli):
    """Adds synthetic runs to the database of `cli`."""
    return Builds(cli)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files and their right answers."""
    if not os.environ.get("PROFDB_CORPUS"):
        pytest.skip("PROFDB_CORPUS does not name a corpus of real files")
    return Path(os.environ["PROFDB_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def corpus_cli(corpus, tmp_path_factory):
    """The command line over all real reports, each a run named like "gemm-a10g/2025-03-04". Only read it."""
    shared = Profdb(tmp_path_factory.mktemp("corpus"))
    for path in sorted(corpus.glob("reports/*/*")):
        shared("ingest", path, "--run", f"{path.parent.name}/{path.stem}")
    return shared


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The command line over the synthetic runs build-01 to build-12, from reports/. Only read it."""
    shared = Profdb(tmp_path_factory.mktemp("demo"))
    write_demo(shared.folder / "reports")
    write_demo_traces(shared.folder / "traces")
    write_demo_model(shared.folder / "traces")
    shared("ingest", "reports")
    return shared


@pytest.fixture
def browser():
    yield shared_browser()
    shared_browser().resize(1280)
