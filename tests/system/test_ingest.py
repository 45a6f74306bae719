"""What ingest stores, and which run it goes into."""

import json
import os
import pty
import subprocess

import pytest

from synthetic import (
    Device,
    FocusMetric,
    Frame,
    Kernel,
    Launch,
    Metric,
    Module,
    NvtxDomain,
    NvtxRange,
    Process,
    Report,
    RuleMessage,
    RuleResult,
    Settings,
    profile,
    write_report,
)


def ingest(cli, launches, *options, name="a.ncu-rep", **details):
    return cli("ingest", write_report(cli.folder / name, launches, **details), *options)


def test_a_launch_keeps_its_names_shape_and_place(cli):
    launch = Launch(
        "k", duration_ns=1500, grid=(4, 3, 2), block=(64, 2, 1), stream=9, context=2, device=Device()
    )
    ingest(cli, [Launch("first"), launch])
    assert cli.sql(
        "SELECT idx, name, demangled_name, mangled_name, duration_ns, device, grid_x, grid_y, grid_z, "
        "block_y, stream_id, context_id, pid FROM actions WHERE name = 'k'"
    ) == [(1, "k", "k(float *)", "_Z1kPf", 1500, "Synthetic GPU", 4, 3, 2, 2, 9, 2, 4242)]


def test_missing_names_read_as_the_other_ones(cli):
    ingest(cli, [Launch("k", demangled_name=""), Launch("", demangled_name="", mangled_name="m")])
    assert cli.sql("SELECT name, demangled_name FROM actions ORDER BY idx") == [("k", "k"), ("m", "m")]


def test_all_four_kinds_of_result(cli):
    kinds = ["kernel", "range", "cmdlist", "graph"]
    rule = RuleResult("R", [RuleMessage("said")])
    ingest(cli, [Launch(kind, kind=kind, duration_ns=5, nvtx="a", rule_results=[rule]) for kind in kinds])
    assert cli.sql(
        "SELECT workload, a.name, duration_ns, n.name, f.message FROM actions a "
        "JOIN findings f USING (action_id) JOIN nvtx_ranges n USING (action_id) ORDER BY idx"
    ) == [(kind, kind, 5, "a", "said") for kind in kinds]


def test_processes_and_devices_stay_apart(cli):
    gpus = [Device(name="A"), Device(name="B", index=1)]
    ingest(cli, [Launch(process=Process(pid=10 + i % 2), device=gpus[i % 2]) for i in range(4)])
    assert cli.sql("SELECT pid, device FROM actions ORDER BY idx") == [(10, "A"), (11, "B")] * 2
    assert cli.sql("SELECT name, ordinal, compute_capability FROM devices") == [
        ("A", 0, "8.6"),
        ("B", 1, "8.6"),
    ]
    assert cli.column("SELECT value FROM metrics WHERE name = 'device__attribute_display_name'") == list(
        "ABAB"
    )


def test_processes_may_use_one_reference_for_different_modules(cli):
    launches = [Launch(process=Process(pid=i), modules=[Module(1, b"cubin %d" % i)]) for i in (1, 2)]
    ingest(cli, launches)
    assert (
        cli.one("SELECT count(DISTINCT cubin_blob_id) FROM _action_modules JOIN _modules USING (module_id)")
        == 2
    )


def test_names_may_arrive_after_their_results(cli):
    ingest(cli, [Launch(metrics={"a": 1}), Launch(metrics={"b": 2})], late_names=True)
    assert cli.sql("SELECT name, value FROM metrics ORDER BY action_id") == [("a", 1), ("b", 2)]


def test_the_later_of_two_values_with_one_name_counts(cli):
    ingest(cli, [Launch(metrics=[Metric("twice", 1, [1, 1]), Metric("twice", 2)])])
    assert cli.sql("SELECT name, value FROM metrics") == [("twice", 2)]
    assert cli.one("SELECT count(*) FROM metric_instances") == 0


@pytest.mark.parametrize("duration", [None, float("nan")])
def test_an_aborted_launch_has_no_duration(cli, duration):
    ingest(cli, [Launch(duration_ns=duration)])
    assert cli.column("SELECT duration_ns FROM actions") == [None]


@pytest.mark.parametrize("duration", [-5.0, 1e300, float("inf")])
def test_an_impossible_duration_stays_a_metric_but_is_no_duration(cli, duration):
    ingest(cli, [Launch(duration_ns=duration)] * 2)
    assert cli.column("SELECT duration_ns FROM actions") == [None] * 2
    assert cli.column("SELECT value FROM metrics WHERE name = 'gpu__time_duration.sum'") == [duration] * 2
    assert cli.sql("SELECT code, count FROM diagnostics") == [("no_duration", 2)]


def test_nvtx_ranges_keep_attributes_and_payloads(cli):
    tagged = NvtxRange("inner", category=3, color=0xFF00FF00, payload=-7)
    named = NvtxDomain(
        start_end=[NvtxRange("", message=5, payload='{"a":1}')], name="lib", strings={5: "kept"}
    )
    ingest(cli, [Launch(nvtx=[NvtxDomain(["outer", tagged]), named])])
    assert cli.sql("SELECT domain, kind, depth, name, payload FROM nvtx_ranges ORDER BY 1, 3") == [
        ("<default domain>", "push_pop", 0, "outer", None),
        ("<default domain>", "push_pop", 1, "inner", -7),
        ("lib", "start_end", 0, "kept", '{"a":1}'),
    ]
    assert cli.sql("SELECT category, color FROM nvtx_ranges WHERE name = 'inner'") == [(3, 0xFF00FF00)]


def test_stored_findings_and_call_stacks(cli):
    message = RuleMessage("See @url:x:y@", "warning", speedup=12.5, focus_metrics=[FocusMetric("m", 2.0)])
    stacks = {"call_stack": [Frame("main", "a.cu", 3)], "python_stack": [Frame("train", "t.py", 9)]}
    ingest(cli, [Launch(rule_results=[RuleResult("R", [message, RuleMessage("fine", "ok")])], **stacks)])
    assert cli.sql("SELECT rule, origin, type, message, speedup FROM findings") == [
        ("R", "report", "warning", "See @url:x:y@", 12.5),
        ("R", "report", "ok", "fine", None),
    ]
    assert cli.sql("SELECT language, function, file, line FROM call_stacks") == [
        ("native", "main", "a.cu", 3),
        ("python", "train", "t.py", 9),
    ]


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"command_line": "ncu ./app"}, ("base", "all", "kernel")),
        ({"command_line": "ncu ./app", "tool_version": "2026.1.0.0 (build 1)"}, ("boost", "all", "kernel")),
        (
            {"command_line": "ncu --clock-control=none --cache none --replay-mode range a"},
            ("none", "none", "range"),
        ),
        (
            {"command_line": None, "settings": Settings("None", "Application Range")},
            ("none", None, "app-range"),
        ),
        ({"command_line": None}, (None, None, None)),
    ],
)
def test_profiler_settings(cli, details, expected):
    ingest(cli, [Launch()], **details)
    assert cli.sql("SELECT clock_control, cache_control, replay_mode FROM reports") == [expected]


def test_the_environment_is_never_stored(cli):
    ingest(cli, [Launch()], environment="TOKEN=hunter2", arguments="--size 5")
    assert cli.one("SELECT value FROM report_properties WHERE name = 'program.arguments'") == "--size 5"
    assert b"hunter2" not in cli.db.read_bytes()


def test_code_and_sections_are_stored_once(cli):
    counts = []
    for build in range(2):
        ingest(cli, [profile(Kernel())], name=f"{build}.ncu-rep", time=build)
        counts.append(cli.sql("SELECT count(*), (SELECT count(*) FROM _sections) FROM _blobs"))
    assert counts[0] == counts[1] != [(0, 0)]
    assert cli.one("SELECT count(DISTINCT action_id) FROM source_lines") == 2


def test_a_cubin_that_has_left_memory_is_read_again(cli):
    kernel = profile(Kernel("a"))
    (module,) = kernel.modules
    filler = [Launch(modules=[Module(1000 + i, module.cubin + bytes(12 << 20))]) for i in range(3)]
    ingest(cli, [Launch("first", modules=[module]), *filler, kernel])
    assert cli.column("SELECT DISTINCT name FROM actions JOIN source_lines USING (action_id)") == ["a"]


def test_each_file_is_a_run_with_a_unique_name(cli):
    for night in range(3):
        (cli.folder / f"in/{night}").mkdir(parents=True)
        write_report(cli.folder / f"in/{night}/profile.ncu-rep", [Launch()], time=86400 * night)
    (cli.folder / "in/notes.txt").write_text("not a report")
    (cli.folder / "in/._profile.ncu-rep").write_text("left by macOS")
    cli("ingest", "in")
    assert cli.sql("SELECT name, time FROM runs") == [
        ("profile", "1970-01-01T00:00:00Z"),
        ("profile-2", "1970-01-02T00:00:00Z"),
        ("profile-3", "1970-01-03T00:00:00Z"),
    ]


def test_files_join_a_named_run(cli):
    ingest(cli, [Launch("a")], "--run", "r", "--tag", "k=v=w", "--time", "2025-03-04 12:00+02:00")
    ingest(cli, [Launch("b")], "--run", "r", "--commit", "abc", "--branch", "main")
    assert cli.sql("SELECT * FROM runs") == [(1, "r", "abc", "main", "2025-03-04T10:00:00Z")]
    assert cli.sql("SELECT key, value FROM run_tags") == [("k", "v=w")]

    other = write_report(cli.folder / "c.ncu-rep", [Launch("c")])
    assert (
        "already has commit 'abc'" in cli("ingest", other, "--run", "r", "--commit", "def", status=2).stderr
    )
    assert cli.one("SELECT count(*) FROM reports") == 2


def test_known_content_is_skipped_whatever_its_name_or_packing(cli):
    ingest(cli, [Launch()], "--run", "first")
    subprocess.run(["zstd", "-q", "a.ncu-rep", "-o", "copy.bin"], cwd=cli.folder, check=True)
    assert "skipped, already stored in run 'first'" in cli("ingest", "copy.bin", "--run", "second").stderr
    assert cli.column("SELECT name FROM runs") == ["first"]


def test_a_stream_of_several_zstd_frames(cli):
    pack = ["zstd", "-q"]
    chunks = Report([Launch("a"), Launch("b")]).chunks()
    frames = [subprocess.run(pack, input=chunk, capture_output=True, check=True).stdout for chunk in chunks]
    (cli.folder / "a.ncu-repz").write_bytes(b"".join(frames))
    cli("ingest", ".")
    assert cli.column("SELECT name FROM actions") == ["a", "b"]


def test_progress_shows_only_on_a_terminal(cli):
    assert "\r" not in ingest(cli, [Launch("a")]).stderr
    ours, theirs = pty.openpty()
    cli("ingest", write_report(cli.folder / "b.ncu-rep", [Launch("b")]), stderr=theirs, env={"TERM": "xterm"})
    assert b"ingesting [###" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_the_corpus_has_all_its_values_and_instances(corpus, corpus_cli):
    expected = json.loads((corpus / "expected/digests.json").read_text())
    assert corpus_cli.one("SELECT count(*) FROM actions") == 101
    for report_id, path in corpus_cli.sql("SELECT report_id, path FROM reports"):
        digests = expected[os.path.relpath(path, corpus)]
        for view, facet in {"metrics": "values", "metric_instances": "instances"}.items():
            query = f"SELECT count(*) FROM actions JOIN {view} USING (action_id) WHERE report_id = ?"
            assert corpus_cli.one(query, report_id) == int(digests[facet].split(":")[0]), (path, view)
    # Two reports each have a launch that was aborted.
    assert corpus_cli.sql("SELECT code, count FROM diagnostics") == [("no_duration", 1)] * 2
    assert corpus_cli("check").stdout == "ok\n"
