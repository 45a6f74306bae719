"""The results of commands as tables in `profdb query`, a gate's stored verdicts, and `launch_figures`."""

import dataclasses
import json
import shutil

import profdb
import pytest
from builds import launch
from gating import add_history, gate, outside_ci  # noqa: F401
from harness import Profdb
from profdb._verbs.result import from_json

from synthetic import Device


def as_cells(row):
    """Lists and objects are JSON text, and true is 1."""
    return {
        name: json.loads(value) if str(value).startswith(("[", "{")) else value for name, value in row.items()
    }


ONLY_SOME_ROWS = dict.fromkeys(["operator", "gates", "explanation", "benchmark", "parameters", "measured_ns"])


def test_compare_has_the_rows_of_the_command(demo):
    kernels = demo.json("compare", "build-11", "build-12", status=1)["kernels"]
    rows = map(as_cells, demo.json("query", "SELECT * FROM compare('build-11', 'build-12')"))
    assert list(rows) == [ONLY_SOME_ROWS | it for it in kernels]


def test_findings_and_the_roofline_have_the_rows_of_their_commands(demo, cli):
    shutil.copy(demo.db, cli.db)
    cli("rules", "run")
    findings = cli.json("findings", "--run", "build-01")
    assert findings and cli.json("query", "SELECT * FROM ranked_findings('build-01')") == findings
    assert cli.json("query", "SELECT * FROM ranked_findings()") == cli.json("findings")
    points = demo.json("roofline", "--run", "build-03")
    assert points and demo.json("query", "SELECT * FROM roofline('build-03')") == points


def test_change_points_are_those_of_history(demo):
    expected = [
        (series["label"], change["run"], change["change"])
        for series in demo.json("history")["series"]
        for change in series["changes"]
    ]
    rows = demo.json("query", "SELECT label, run, change FROM change_points()")
    assert expected and [tuple(row.values()) for row in rows] == expected


def test_results_join_views_and_each_other(builds):
    builds.add_series([1, 1, 2, 2])
    sql = """SELECT r.name AS run, c.verdict, a.duration_ns
        FROM (SELECT name, lag(name) OVER (ORDER BY time) AS previous FROM runs) r,
          compare(r.previous, r.name) c
        JOIN actions a ON a.action_id = json_extract(c.in_candidate, '$.action_id') WHERE c.fails_gate"""
    assert builds.cli.json("query", sql) == [{"run": "r2", "verdict": "regressed", "duration_ns": 2e6}]
    both = "SELECT a.verdict, b.verdict FROM compare('r1', 'r2') a JOIN compare('r2', 'r1') b USING (name)"
    with profdb.open(builds.cli.db) as database:
        for _ in range(2):
            assert list(map(tuple, database.query(both))) == [("regressed", "improved")]


def test_the_settings_file_applies(builds):
    builds.add_pair([launch(ms=1)], [launch(ms=1.2)])
    verdict = "SELECT verdict FROM compare('old', 'new')"
    assert builds.cli.json("query", verdict) == [{"verdict": "regressed"}]
    builds.configure('threshold = "50%"')
    assert builds.cli.json("query", verdict) == [{"verdict": "unchanged"}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("compare('old', 'new')", "cannot compare old with new"),
        ("compare('old')", "needs a candidate"),
        ("roofline('absent')", "absent"),
    ],
)
def test_no_result_is_an_error_and_not_an_empty_table(builds, call, message):
    builds.add_pair([launch()], [launch(device=Device(name="Other GPU"))])
    assert message in builds.cli("query", f"SELECT * FROM {call}", status=2).stderr


def test_a_misspelt_column_is_looked_for_in_the_tables_that_are_named(demo):
    def error(sql):
        return demo("query", sql, status=2).stderr

    assert "did you mean intensity?" in error("SELECT intensty FROM roofline('latest')")
    assert "gpu_name" not in error("SELECT name FROM roofline('latest')")
    assert " _" not in error("SELECT * FROM nothing_like_it")


def test_an_integer_is_a_run_id_even_where_runs_are_named_by_numbers(builds):
    builds.add("2", [launch(ms=1)])
    builds.add("1", [launch(ms=2)])
    for sides, verdict in [("1, 2", "regressed"), ("'1', '2'", "improved")]:
        assert builds.cli.json("query", f"SELECT verdict FROM compare({sides})") == [{"verdict": verdict}]
    assert "needs quotes" in builds.cli("query", "SELECT * FROM roofline(811)", status=2).stderr


def test_python_has_every_field_and_invents_none(demo):
    with profdb.open(demo.db) as database:
        comparison = database.compare("build-11", "build-12")
    kernel, row = comparison.kernels[0], comparison.to_dict()["kernels"][0]
    assert dataclasses.asdict(kernel) == ONLY_SOME_ROWS | row
    assert (kernel.net_change, kernel.excuse, kernel.in_doubt) == (row["net_change"], None, row["in_doubt"])
    del row["verdict"]
    with pytest.raises(TypeError, match="verdict"):
        from_json(type(kernel), row)
    assert not hasattr(comparison, "verdit")


def test_the_listings_are_verbs_in_python(demo):
    with profdb.open(demo.db) as database:
        assert database.list_runs(branch="main").rows == demo.json("runs", "--branch", "main")
        assert database.list_kernels("gemm").rows == demo.json("kernels", "gemm") != []
        launches = database.list_actions(run="build-02", nvtx_include="forward/")
        assert (
            repr(launches) + "\n" == demo("actions", "--run", "build-02", "--nvtx-include", "forward/").stdout
        )
        with pytest.raises(profdb.NotFoundError):
            database.list_actions(run="absent")


def test_a_gates_verdicts_are_stored_merged_and_removed(builds):
    add_history(builds)
    cli = builds.cli
    result = gate(cli, ["1.5"], "--branch", "feature", "--commit", "feed001", status=1)
    sql = """SELECT kind, v.name, verdict, fails_gate, change, r.name, against
        FROM verdicts v JOIN runs r USING (run_id)"""
    place = result["candidate"]["runs"][-1], result["baseline"]["description"]
    expected = [("build", None, "regressed", 1, result["gpu_time"]["change"], *place)] + [
        ("kernel", it["name"], it["verdict"], it["fails_gate"], it["change"], *place)
        for it in result["kernels"]
    ]
    assert cli.sql(sql) == expected
    team = Profdb(cli.folder, "team.sqlite")
    team("merge", cli.db)
    assert team.sql(sql) == expected
    cli("rm", place[0])
    assert cli.sql(sql) == []


def test_which_kernels_spill(demo):
    spilling = demo.sql("SELECT DISTINCT name FROM launch_figures WHERE spills > 0")
    assert spilling == [("gemm",)]


def test_the_figures_of_real_launches_are_those_of_the_rules(corpus_cli, tmp_path):
    cli = Profdb(tmp_path)
    shutil.copy(corpus_cli.db, cli.db)
    sql = "SELECT action_id, bottleneck FROM launch_figures"
    at_once = [tuple(row.values()) for row in cli.json("query", sql)]
    cli("rules", "run", "--rule", "Bottleneck")
    stored = dict(cli.sql(sql))
    assert sum(bottleneck is not None for bottleneck in stored.values()) > 50
    assert all(stored[action] in (bottleneck, None) for action, bottleneck in at_once)
    memory_bound = "SELECT action_id FROM launch_figures WHERE dram_utilization > max(60, sm_utilization + 5)"
    assert cli.sql(memory_bound) == cli.sql(memory_bound + " AND bottleneck = 'Memory bound'") != []
