"""The commit, branch and baseline that `gate` takes from git and from CI systems."""

import json

import pytest
from gating import commit_file, gate, git, obstacles, outside_ci, stored  # noqa: F401

SHA = "4f2a9c1d" * 5
QUEUE = f"gh-readonly-queue/release/2/pr-7-{SHA}"
FIRST = ("--allow", "no-baseline")


@pytest.fixture
def head(cli):
    git(cli.folder, "init", "--quiet", "--initial-branch=trunk")
    return commit_file(cli.folder, "kernel.cu", "first")


def origin(cli, *options, **variables):
    return stored(cli, gate(cli, [1], *FIRST, *options, env=variables))[:2]


@pytest.mark.parametrize(
    ("variables", "branch", "baseline"),
    [
        ({"GITHUB_SHA": SHA, "GITHUB_REF_NAME": "a/b", "GITHUB_HEAD_REF": ""}, "a/b", "a/b"),
        ({"GITHUB_SHA": SHA, "GITHUB_REF": "refs/heads/a/b"}, "a/b", "a/b"),
        (
            {
                "GITHUB_SHA": SHA,
                "GITHUB_REF_NAME": "7/merge",
                "GITHUB_HEAD_REF": "fix",
                "GITHUB_BASE_REF": "dev",
            },
            "fix",
            "dev",
        ),
        ({"GITHUB_SHA": SHA, "GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"}, "fork/main", "main"),
        ({"GITHUB_SHA": SHA, "GITHUB_REF_NAME": "v1.0", "GITHUB_REF_TYPE": "tag"}, None, None),
        ({"CI_COMMIT_SHA": SHA, "CI_COMMIT_BRANCH": "dev"}, "dev", "dev"),
        (
            {
                "CI_COMMIT_SHA": SHA,
                "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix",
                "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "dev",
            },
            "fix",
            "dev",
        ),
        ({"CI_COMMIT_SHA": SHA, "CI_COMMIT_REF_NAME": "v1.0", "CI_COMMIT_TAG": "v1.0"}, None, None),
        (
            {"BUILDKITE_COMMIT": SHA, "BUILDKITE_BRANCH": "fix", "BUILDKITE_PULL_REQUEST_BASE_BRANCH": "dev"},
            "fix",
            "dev",
        ),
        ({"GIT_COMMIT": SHA, "GIT_BRANCH": "origin/dev"}, "dev", "dev"),
        ({"GIT_COMMIT": SHA, "BRANCH_NAME": "v1.0", "TAG_NAME": "v1.0"}, None, None),
        ({"GIT_COMMIT": SHA, "BRANCH_NAME": "dev", "TAG_NAME": "image-7"}, "dev", "dev"),
        (
            {"GITHUB_SHA": SHA, "GITHUB_REF_NAME": "dev", "TAG_NAME": "dev", "CHANGE_TARGET": "x"},
            "dev",
            "dev",
        ),
        (
            {"GITHUB_SHA": SHA, "GITHUB_REF_NAME": QUEUE, "GITHUB_EVENT_NAME": "merge_group"},
            QUEUE,
            "release/2",
        ),
    ],
)
def test_the_variables_of_ci_systems(cli, variables, branch, baseline):
    result = gate(cli, [1], *FIRST, env=variables)
    assert stored(cli, result) == (SHA, branch, "passed")
    assert result["baseline"]["description"].startswith(f"branch {baseline} " if baseline else "the latest")


def test_git_is_asked_outside_ci(cli, head):
    assert origin(cli) == (head, "trunk")
    assert origin(cli, "--commit", "feed001", "--branch", "other") == ("feed001", "other")
    git(cli.folder, "checkout", "--quiet", "--detach")
    assert origin(cli) == (head, None)
    assert origin(cli, CI_COMMIT_SHA=head, CI_COMMIT_BRANCH="trunk") == (head, "trunk")


def test_a_job_that_checks_out_another_commit_does_not_speak_for_its_branch(cli, head):
    newer = commit_file(cli.folder, "kernel.cu", "second")
    git(cli.folder, "checkout", "--quiet", head)
    assert origin(cli, GITHUB_SHA=newer, GITHUB_REF_NAME="trunk") == (head, None)
    assert origin(cli, GITHUB_SHA=newer, GITHUB_HEAD_REF="fix", GITHUB_BASE_REF="trunk") == (head, "fix")


def test_uncommitted_changes_are_compared_with_the_branch_but_never_join_it(cli, head):
    committed = gate(cli, [1], *FIRST)["candidate"]["runs"]
    (cli.folder / "kernel.cu").write_text("edited")
    for _ in range(2):
        result = gate(cli, [2], status=1)
        assert (result["baseline"]["runs"], stored(cli, result)) == (committed, (None, None, "failed"))
    assert "uncommitted changes" in result["candidate"]["description"]
    assert origin(cli, CI="true") == (head, "trunk")  # builds stamp a version into tracked files


def test_a_tracked_database_is_no_change_to_the_code(cli, head):
    origin(cli)
    git(cli.folder, "add", cli.db)
    head = commit_file(cli.folder, "kernel.cu", "second")
    assert origin(cli) == origin(cli) == (head, "trunk")


def test_githubs_event_names_the_default_branch(cli):
    for branch in ("main", "develop"):
        gate(cli, [1], *FIRST, "--branch", branch)
    (cli.folder / "event.json").write_text(json.dumps({"repository": {"default_branch": "develop"}}))
    variables = {"GITHUB_SHA": SHA, "GITHUB_REF_NAME": "fix", "GITHUB_EVENT_PATH": "event.json"}
    assert gate(cli, [1], env=variables)["baseline"]["description"].startswith("branch develop")


def test_outside_ci_git_names_the_default_branch_as_it_does_for_history(cli, head):
    for branch in ("main", "develop"):
        gate(cli, [1], *FIRST, "--branch", branch)
    git(cli.folder, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert gate(cli, [1], "--branch", "fix")["baseline"]["description"].startswith("branch develop")


@pytest.mark.parametrize("event", ["issue_comment", "workflow_run"])
def test_an_event_that_names_the_default_branch_is_believed_only_if_git_agrees(cli, head, event):
    job = {"GITHUB_EVENT_NAME": event, "GITHUB_REF_NAME": "trunk"}
    assert origin(cli, GITHUB_SHA=head, **job) == (head, "trunk")
    assert origin(cli, GITHUB_SHA=SHA, **job) == (head, None)  # a fork, whose branch is called trunk too
    assert origin(cli, GITHUB_SHA=head, GIT_DIR="refused", **job) == (None, None)


@pytest.fixture
def main_got_faster(cli, head):
    """Returns the runs of the commit at which `feature` left the main branch."""
    slow = gate(cli, [2], *FIRST)["candidate"]["runs"]
    commit_file(cli.folder, "kernel.cu", "not measured")
    git(cli.folder, "branch", "feature")
    commit_file(cli.folder, "kernel.cu", "faster")
    gate(cli, [1])
    git(cli.folder, "switch", "--quiet", "feature")
    commit_file(cli.folder, "notes.txt", "no kernel changes")
    return slow


def test_the_baseline_is_the_newest_ancestor_that_has_runs(cli, main_got_faster):
    result = gate(cli, [2], "--baseline", "trunk")
    assert (result["baseline"]["runs"], result["notes"]) == (main_got_faster, [])
    assert cli.json("compare", "trunk", "feature")["baseline"]["runs"] == main_got_faster

    git(cli.folder, "merge", "--quiet", "--no-edit", "trunk")
    assert gate(cli, [2], "--baseline", "trunk", status=1)["verdict"] == "regressed"


def test_where_git_cannot_tell_the_ancestors_it_says_so(cli, main_got_faster):
    elsewhere = gate(cli, [2], "--baseline", "trunk", "--commit", "feed001", status=1)
    assert "git cannot tell" in elsewhere["notes"][0]
    (cli.folder / ".git/shallow").write_text(git(cli.folder, "rev-parse", "HEAD") + "\n")
    assert "fetch-depth" in gate(cli, [2], "--baseline", "trunk", status=1)["notes"][0]


def test_a_commit_older_than_all_runs_has_no_baseline(cli, head):
    commit_file(cli.folder, "kernel.cu", "faster")
    gate(cli, [1], *FIRST)
    git(cli.folder, "switch", "--quiet", "-c", "feature", head)
    assert "of an ancestor" in obstacles(gate(cli, [2], "--baseline", "trunk", status=3))["no-baseline"]


def test_later_commits_are_not_the_history_of_a_baseline_that_was_measured_late(builds, head):
    cli = builds.cli
    for step in range(10):
        builds.add_series(
            [1.5], "--branch", "trunk", "--commit", commit_file(cli.folder, "kernel.cu", str(step))
        )
    builds.add_series([1], "--branch", "trunk", "--commit", head)
    git(cli.folder, "switch", "--quiet", "-c", "feature", head)
    builds.add_series([1.5], "--branch", "feature", "--commit", commit_file(cli.folder, "kernel.cu", "slow"))
    (kernel,) = cli.json("compare", "trunk", "feature", status=1)["kernels"]
    assert kernel["threshold_source"] == "floors"
