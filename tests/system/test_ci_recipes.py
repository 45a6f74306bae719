"""Runs the shell steps of examples/ci, with stand-ins for the profiler, the cache and the artifacts."""

import contextlib
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from gating import STAND_IN, commit_file, git, outside_ci  # noqa: F401
from harness import PROGRAM, ROOT, Profdb

RECIPES = ROOT / "examples/ci"
GPUS = ("a100", "h100")


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """`make` builds a benchmark from kernel.cu, which holds the time that `ncu` then reports."""
    (tmp_path / "bin").mkdir()
    stand_in = shlex.join(map(str, STAND_IN))
    scripts = {
        "make": "! grep -q broken kernel.cu && cp kernel.cu benchmark",
        "ncu": f'while [ "$1" != -o ]; do shift; done; exec {stand_in} -o "$2" "$(cat "$3")"',
    }
    for name, script in scripts.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{PROGRAM.parent}:{os.environ['PATH']}")
    monkeypatch.delenv("PROFDB_DB", raising=False)


class Service:
    """The cache and the artifacts pass between jobs. The history jobs also share their runner's folder."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = self.new_folder("cache")
        self.runner = self.new_folder("runner")
        self.recipe = yaml.safe_load((RECIPES / self.file).read_text())

    def gate_jobs(self, commit, times, *, is_pull_request=False):
        """For each GPU: whether its job passed, and its folder."""
        jobs = {}
        for gpu, ms in zip(GPUS, times, strict=True):
            folder = self.new_folder(f"{commit}-{gpu}")
            (folder / "kernel.cu").write_text(str(ms))
            variables = {"STAND_IN_GPU": gpu, **self.variables(commit, is_pull_request)}
            jobs[gpu] = self.job("gate", folder, commit, variables, gpu), folder
        return jobs

    def history_job(self, commit):
        return self.job("history", self.runner, commit, self.variables(commit, False), "")

    def commits(self):
        """Of the runs in the cache, with their GPUs."""
        return Profdb(self.cache, "history.sqlite").sql(
            "SELECT DISTINCT r.commit_id, device FROM runs r JOIN actions USING (run_id) ORDER BY 1, 2"
        )

    def new_folder(self, name):
        (self.folder / name).mkdir()
        return self.folder / name

    def artifacts(self, commit):
        return self.folder / f"artifacts-{commit}"

    @staticmethod
    def shell(script, folder, variables):
        return (
            subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=os.environ | variables).returncode
            == 0
        )

    @staticmethod
    def copy(source, pattern, target):
        for path in source.glob(pattern):
            (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target / path.relative_to(source))


class GitHub(Service):
    file = "github.yml"

    def variables(self, commit, is_pull_request):
        event = (
            {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_HEAD_REF": "fix", "GITHUB_BASE_REF": "main"}
            if is_pull_request
            else {"GITHUB_EVENT_NAME": "push", "GITHUB_REF_NAME": "main"}
        )
        return {"GITHUB_SHA": commit, "GITHUB_STEP_SUMMARY": "summary.md", **event}

    def job(self, name, folder, commit, variables, gpu):
        job = yaml.safe_load(
            yaml.dump(self.recipe["jobs"][name], width=999).replace("${{ matrix.gpu }}", gpu)
        )
        variables = variables | {"RUNNER_TEMP": tempfile.mkdtemp(dir=self.folder)}
        passed, facts = True, {"!cancelled()", f"github.event_name == '{variables['GITHUB_EVENT_NAME']}'"}
        for step in job["steps"]:
            if not (facts >= set(step["if"].strip("${ }").split(" && ")) if "if" in step else passed):
                continue
            action, path = step.get("uses", "").partition("@")[0], step.get("with", {}).get("path")
            if "run" in step:
                if self.shell(step["run"], folder, variables):
                    facts.add(f"steps.{step.get('id')}.outcome == 'success'")
                else:
                    passed = False
            elif step.get("with", {}).get("lookup-only"):
                passed &= (self.cache / path).exists()
            elif action == "actions/cache/restore":
                self.copy(self.cache, path, folder)
            elif action == "actions/cache/save":
                self.copy(folder, path, self.cache)
            elif action == "actions/upload-artifact":
                self.copy(folder, path, self.artifacts(commit) / step["with"]["name"])
            elif action == "actions/download-artifact":
                for artifact in self.artifacts(commit).glob(step["with"]["pattern"]):
                    self.copy(artifact, "*", folder / path)
            else:
                assert action == "actions/checkout"
        return passed

    def survivors(self, waiting):
        """Of the history jobs that come while one runs."""
        return (
            waiting if self.recipe["jobs"]["history"]["concurrency"].get("queue") == "max" else waiting[-1:]
        )


class GitLab(Service):
    file = "gitlab.yml"

    def variables(self, commit, is_pull_request):
        request = {
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        }
        event = (
            {"CI_PIPELINE_SOURCE": "merge_request_event", **request}
            if is_pull_request
            else {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main"}
        )
        return {"CI_COMMIT_SHA": commit, "CI_DEFAULT_BRANCH": "main", **event}

    def job(self, name, folder, commit, variables, gpu):
        job = self.recipe[name]
        (cached,) = job["cache"]["paths"]
        self.copy(self.cache, cached, folder)
        if job["stage"] != self.recipe["stages"][0]:
            shutil.copytree(self.artifacts(commit), folder, dirs_exist_ok=True)
        passed = self.shell("\n".join(job["script"]), folder, variables | {"GPU": gpu})
        if passed and job["cache"].get("policy") != "pull":
            self.copy(folder, cached, self.cache)
        for path in job.get("artifacts", {}).get("paths", []):
            self.copy(folder, path + "*" if path.endswith("/") else path, self.artifacts(commit))
        return passed

    def survivors(self, waiting):
        """A resource group queues them all, unless a newer push may cancel their pipelines."""
        return waiting if self.recipe["gate"].get("interruptible") is False else waiting[-1:]


def outcomes(jobs):
    return [passed for passed, _ in jobs.values()]


@pytest.mark.parametrize("kind", [GitHub, GitLab])
def test_a_matrix_of_jobs_keeps_one_history(kind, tmp_path):
    service = kind(tmp_path)
    assert outcomes(service.gate_jobs("feed000", [1, 0.5], is_pull_request=True)) == [False, False]
    assert outcomes(service.gate_jobs("c0ffee1", [1, 0.5])) == [True, True]
    assert service.history_job("c0ffee1")

    # In a burst of pushes, all pipelines start from the same history.
    assert outcomes(service.gate_jobs("c0ffee2", [1, 0.5])) == [True, True]
    assert outcomes(service.gate_jobs("c0ffee3", [1, 0.5])) == [True, True]
    assert outcomes(service.gate_jobs("c0ffee4", [2, 0.5])) == [False, True]
    for commit in ["c0ffee2", *service.survivors(["c0ffee3", "c0ffee4"])]:
        assert service.history_job(commit)
    assert service.commits() == [(f"c0ffee{number}", gpu) for number in (1, 2, 3, 4) for gpu in GPUS]

    jobs = service.gate_jobs("feed001", [2, 1], is_pull_request=True)
    assert outcomes(jobs) == [True, False]
    folder = jobs["h100"][1]
    assert (
        "#### k: regressed" in next(folder.glob("summary.md" if kind is GitHub else "gate-*.md")).read_text()
    )
    assert ElementTree.parse(next(folder.glob("gate*.xml"))).getroot().get("failures") == "1"
    assert len(list(service.artifacts("feed001").rglob("gate*.html"))) == 2


@pytest.mark.parametrize("kind", [GitHub, GitLab])
def test_a_log_that_a_killed_job_left_is_not_applied_to_a_newer_history(kind, tmp_path):
    service = kind(tmp_path)
    service.gate_jobs("c0ffee1", [1, 0.5])
    assert service.history_job("c0ffee1")
    killed = Profdb(tmp_path, "killed.sqlite")
    killed("merge", service.cache / "history.sqlite")
    with contextlib.closing(sqlite3.connect(killed.db, isolation_level=None)) as writer:
        writer.execute("UPDATE _runs SET commit_id = 'stale'")
        log = Path(f"{killed.db}-wal").read_bytes()

    for commit in ("c0ffee2", "c0ffee3"):
        service.gate_jobs(commit, [1, 0.5])
        (service.runner / "history.sqlite-wal").write_bytes(log)
        assert service.history_job(commit)
    assert service.commits() == [(f"c0ffee{number}", gpu) for number in (1, 2, 3) for gpu in GPUS]
    assert Profdb(service.cache, "history.sqlite").one("PRAGMA journal_mode") == "delete"  # a backup


@pytest.mark.parametrize("kind", [GitHub, GitLab])
def test_a_damaged_history_is_not_saved(kind, tmp_path):
    service = kind(tmp_path)
    for commit in ("c0ffee1", "c0ffee2"):
        service.gate_jobs(commit, [1, 0.5])
    assert service.history_job("c0ffee1")
    cached = Profdb(service.cache, "history.sqlite")
    cached.sql("UPDATE _actions SET kernel_id = 999")
    before = cached.db.read_bytes()
    assert not service.history_job("c0ffee2")
    assert cached.db.read_bytes() == before

    assert outcomes(service.gate_jobs("c0ffee3", [1, 0.5])) == [False, False]
    assert list(service.artifacts("c0ffee3").rglob("*.sqlite")) == []


def test_bisecting_finds_the_commit_and_skips_what_cannot_be_measured(tmp_path):
    folder = tmp_path / "repository"
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch=main")
    times = ["1", "1", "1", "1.3", "1.3", "1.3", "crash", "broken", "1.3", "1.3", "1.3", "1.3"]
    commits = [commit_file(folder, "kernel.cu", ms) for ms in times]
    steps = (
        (ROOT / "docs/gate.md")
        .read_text()
        .split("## Finding the commit")[1]
        .split("```bash\n")[1]
        .split("```")[0]
    )
    steps = steps.replace("v1.0", commits[0]).replace("~/bisect.sh", str(RECIPES / "bisect.sh"))
    output = subprocess.check_output(["bash", "-e", "-c", steps], cwd=folder, text=True)
    assert f"{commits[3]} is the first bad commit" in output
    assert Profdb(folder).column("SELECT DISTINCT branch FROM runs") == [None]


@pytest.mark.parametrize(("ms", "passes"), [("2", True), ("2.4", False)])
def test_a_pull_request_is_measured_against_its_merge_base(tmp_path, ms, passes):
    folder = tmp_path / "repository"
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch=fix")
    commit_file(folder, "kernel.cu", "2")
    git(folder, "update-ref", "refs/remotes/origin/main", commit_file(folder, "kernel.cu", "1"))
    git(folder, "reset", "--quiet", "--hard", "HEAD^")
    commit_file(folder, "kernel.cu", ms + "\n")

    job = yaml.safe_load((RECIPES / "github-against.yml").read_text())["jobs"]["gate"]
    variables = {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": "summary.md", "RUNNER_TEMP": str(tmp_path)}
    outcomes = [Service.shell(step["run"], folder, variables) for step in job["steps"] if "run" in step]
    assert outcomes == [True, passes, True]
    assert ("#### k: regressed" in (folder / "summary.md").read_text()) != passes
