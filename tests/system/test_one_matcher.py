"""`compare`, `previous_actions`, rules, `findings` and `timeline` agree on which kernels are the same."""

import random

import pytest
from builds import launch
from harness import Profdb
from rule_files import RuleFolder
from traces import ingest

from synthetic import Device, write_report

REGISTERS = "launch__registers_per_thread"
PAIRS = "SELECT action_id, previous_action_id FROM previous_actions"
# Says which kernel of the test it is, through a number that plays no part in matching.
TAG = "SELECT action_id, 'seen' AS message, 'kernel ' || value AS title FROM metrics WHERE name = 'x__tag'"


def fused(number, ms, registers=48, **details):
    return launch(f"triton_poi_fused_add_{number}", ms, {REGISTERS: registers}, **details)


def test_an_inserted_kernel_does_not_hide_another_kernels_registers(builds):
    before = [fused(0, 1), fused(1, 2), fused(2, 4), fused(3, 8)]
    builds.add_pair(before, [fused(0, 1), fused(1, 0.3), fused(2, 2), fused(3, 4, 128), fused(4, 8)])
    (row,) = [it for it in builds.compare("--metric", REGISTERS, status=1)["kernels"] if it["fails_gate"]]
    builds.cli("rules", "run")
    (found,) = builds.cli.json("findings", "--rule", "RegistersRose", "--fail-on", "warning", status=1)
    assert found["kernel"] == row["name"] == "triton_poi_fused_add_3"
    assert "from 48 to 128" in found["message"]


def two_builds(rng):
    """Kernels are inserted, dropped, renamed, reshaped and rebuilt. Each has one launch."""
    old, new, aliases = [], [], []
    for tag in range(rng.randint(4, 10)):
        style = rng.choice(["numbered", "numbered", "plain", "renamed", "template"])
        ms, grid = 0.5 * 1.4**tag, rng.choice([64, 128])
        is_in = rng.choices([(True, True), (True, False), (False, True)], [6, 1, 1])[0]
        if style == "renamed":
            aliases += ["--alias", f"before{tag}=after{tag}"]
        for side, prefix, is_there in zip((old, new), ("before", "after"), is_in, strict=True):
            number = sum(it.name.startswith("triton") for it in side)
            name = {"numbered": f"triton_poi_fused_add_{number}", "renamed": f"{prefix}{tag}"}.get(
                style, f"k{tag}"
            )
            details = (
                {"demangled_name": f"void t<{tag}>(float *)", "mangled_name": ""}
                if style == "template"
                else {}
            )
            metrics = {REGISTERS: 32 + 8 * (side is new and rng.random() < 0.4), "x__tag": tag}
            shape = (grid * (2 if rng.random() < 0.1 else 1), 1, 1)
            if is_there:
                side.append(launch("t" if details else name, ms, metrics, grid=shape, **details))
    anchor = [launch("anchor", 100, {REGISTERS: 32, "x__tag": 99})]
    return old + anchor, new + anchor, aliases


@pytest.mark.parametrize("seed", range(40))
def test_everything_has_the_pairs_of_compare(builds, seed):
    old, new, aliases = two_builds(random.Random(seed))
    builds.add_pair(old, new)
    cli = builds.cli
    kernels = builds.compare("--force", *aliases, status=None)["kernels"]
    paired = [it for it in kernels if it["in_baseline"] and it["in_candidate"] and it["match"] != "ambiguous"]
    pairs = {it["in_candidate"]["action_id"]: it["in_baseline"]["action_id"] for it in paired}

    assert {it["action_id"]: it["previous_action_id"] for it in cli.json("query", PAIRS, *aliases)} == pairs
    if not aliases:
        assert dict(cli.sql(PAIRS)) == pairs

    rules = RuleFolder(cli)
    rules.file("Tag.sql", TAG)
    rules.run("--rules", "builtin", "--rule", "Tag", "--rule", "RegistersRose", *aliases)
    registers = dict(cli.sql("SELECT action_id, value FROM metrics WHERE name = ?", REGISTERS))
    risen = {now for now, before in pairs.items() if registers[now] > registers[before]}
    assert set(cli.column("SELECT action_id FROM findings WHERE rule = 'RegistersRose'")) == risen

    tags = dict(cli.sql("SELECT action_id, value FROM metrics WHERE name = 'x__tag'"))
    kept = {now for now, before in pairs.items() if tags[now] == tags[before]}
    found = cli.json("findings", "--rule", "Tag", "--baseline", "old", *aliases)
    assert {it["action_id"] for it in found if it["status"] == "persisting"} & pairs.keys() == kept
    history = cli.json("findings", "--rule", "Tag", *aliases)
    lasting = {it["action_id"] for it in history if (it["first_seen"], it["last_seen"]) == ("old", "new")}
    assert lasting & pairs.keys() == kept


def test_a_chain_of_renames_is_followed_by_all(builds):
    for name, registers in [("first", 32), ("second", 48), ("third", 64)]:
        builds.add(name, [launch(name, 1, {REGISTERS: registers})])
    builds.configure('[[alias]]\nold = "first"\nnew = "second"\n[[alias]]\nold = "second"\nnew = "third"\n')
    (kernel,) = builds.compare(sides=("second", "third"))["kernels"]
    assert kernel["match"].startswith("alias")
    assert [tuple(it.values()) for it in builds.cli.json("query", PAIRS)] == [(2, 1), (3, 2)]


def test_the_timeline_finds_a_profile_through_an_alias(builds):
    builds.add("profiled", [launch("old_name")])
    ingest(builds.cli, lambda program: program.launch(100, "new_name"))
    assert builds.cli.json("timeline")["kernels"][0]["profiled_in"] is None
    assert (
        builds.cli.json("timeline", "--alias", "old_name=new_name")["kernels"][0]["profiled_in"] == "profiled"
    )


def test_numbered_kernels_of_a_trace_find_their_own_profiles(builds):
    for number in (3, 5):
        builds.add(f"profile-{number}", [fused(number, 1, grid=(number, 1, 1))])
    ingest(
        builds.cli, lambda program: [program.launch(100 * n, f"triton_poi_fused_add_{n}") for n in (5, 4, 3)]
    )
    found = [it["profiled_in"] for it in builds.cli.json("timeline")["kernels"]]
    assert found == ["profile-5", None, "profile-3"]


@pytest.mark.parametrize("seed", range(6))
def test_stored_pairs_follow_every_change_of_history(cli, seed):
    """With any alias, profdb works the pairs out anew."""
    rng = random.Random(seed)
    other = Profdb(cli.folder, "other.sqlite")
    runs = []
    for step in range(14):
        day = (
            "--time",
            f"2026-01-{rng.randint(1, 28):02}",
            "--branch",
            rng.choice(["main", "main", "topic"]),
        )
        deed = rng.choice(["ingest", "ingest", "merge", "join", "edit", "rm"]) if len(runs) > 2 else "ingest"
        if deed == "edit":
            cli("edit", rng.choice(runs), *day)
        elif deed == "rm":
            cli("rm", runs.pop(rng.randrange(len(runs))))
        else:
            device = Device(name=rng.choice(["GPU A", "GPU A", "GPU B"]))
            launches = [launch(name, device=device) for name in rng.sample("abcd", rng.randint(1, 3))]
            path = write_report(cli.folder / f"r{step}.ncu-rep", launches, comments=str(step))
            if deed == "join":
                cli("ingest", path, "--run", rng.choice(runs))
            else:
                (other if deed == "merge" else cli)("ingest", path, *day)
                runs.append(f"r{step}")
            if deed == "merge":
                cli("merge", other.db)
        anew = [tuple(it.values()) for it in cli.json("query", PAIRS, "--alias", "x=y")]
        assert sorted(cli.sql(PAIRS)) == sorted(anew), (step, deed)
    assert anew


def test_a_writer_that_was_stopped_leaves_right_pairs_for_profdb_and_the_next_writer(builds):
    builds.add_series([1, 1, 1])
    builds.cli.sql("UPDATE _runs SET time = '2020-01-01T00:00:00Z' WHERE name = 'r2'")
    assert [tuple(it.values()) for it in builds.cli.json("query", PAIRS)] == [(1, 3), (2, 1)]
    builds.cli("edit", "r0", "--note", "anything")
    assert sorted(builds.cli.sql(PAIRS)) == [(1, 3), (2, 1)]
