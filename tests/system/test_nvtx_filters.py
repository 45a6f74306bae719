"""NVTX filters: in the API, on the command line and in SQL."""

import itertools
import json
import random
import re

import profdb
import pytest
from harness import Profdb
from profdb import ncu_report

from synthetic import Launch, NvtxDomain, write_report

DEFAULT = "<default domain>"
NAMES = ["A", "B", "AB", "a/b", "x[0]", "*", "p,q@r", "back\\", "it's %_", "步", "regex:"]
DOMAINS = [DEFAULT, "D", "E@"]


def escape(name):
    return re.sub(r"([@,\[\]/*+\\]|^r)", r"\\\1", name)


def random_name(rng):
    return rng.choice(NAMES[:3] if rng.random() < 0.85 else NAMES)


def random_state(rng):
    return [
        NvtxDomain(
            [random_name(rng) for _ in range(rng.randrange(8))],
            [random_name(rng) for _ in range(rng.randrange(3))],
            name,
        )
        for name in DOMAINS
        if rng.random() < 0.6
    ]


class RandomFilter:
    """A filter made from its meaning, with a naive matcher that shares nothing with the compiler."""

    def __init__(self, rng):
        self.regex, self.push_pop = rng.random() < 0.3, rng.random() < 0.75
        self.bottom, self.top = (self.push_pop and rng.random() < 0.25 for _ in range(2))

        def name():
            return (
                rng.choice(["A", "^A$", "B$", "^.$", "A|步", r"\d", "A+B"])
                if self.regex
                else random_name(rng)
            )

        self.domain = rng.choice([None, None, *(["D", "."] if self.regex else DOMAINS)])
        self.steps = [("name", name())]
        for _ in range(rng.randrange(4)):
            self.steps += [(rng.choice("*+"), None) for _ in range(rng.randrange(3) * self.push_pop)]
            self.steps.append(("name", name()))

    def __str__(self):
        spell = str if self.regex else escape
        text = ("/" if self.push_pop else ",").join(
            spell(name) if name else kind for kind, name in self.steps
        )
        if self.push_pop and len(self.steps) == 1 and not (self.bottom or self.top):
            text += "/"
        domain = f"{spell(self.domain)}@" if self.domain else ""
        return "regex:" * self.regex + domain + "[" * self.bottom + text + "]" * self.top

    def matches(self, state):
        return any(self.has_domain(domain.name) and self.has_ranges(domain) for domain in state)

    def has_domain(self, name):
        return self.same(self.domain, name) if self.domain else name == DEFAULT

    def has_ranges(self, domain):
        if not self.push_pop:
            return all(any(self.same(name, open) for open in domain.start_end) for _, name in self.steps)
        return self.fits([("*", None)] * (not self.bottom) + self.steps, domain.push_pop)

    def fits(self, steps, stack):
        if not steps:
            return not (self.top and stack)
        (kind, name), *rest = steps
        if kind == "*":
            return any(self.fits(rest, stack[skipped:]) for skipped in range(len(stack) + 1))
        if not stack or (kind == "name" and not self.same(name, stack[0])):
            return False
        above, later_names = stack[1:], [later for _, later in rest if later]
        if kind == "name" and later_names and later_names[0] != name:
            above = list(itertools.dropwhile(lambda repeat: repeat == stack[0], above))
        return self.fits(rest, above)

    def same(self, wanted, name):
        return bool(re.search(wanted, name)) if self.regex else wanted == name


@pytest.mark.parametrize(("distinct", "repeats"), [(80, 1), (30, 3)], ids=["by action", "by state"])
def test_filters_agree_with_a_naive_matcher(tmp_path, distinct, repeats):
    rng = random.Random(1)
    states = [random_state(rng) for _ in range(distinct)] * repeats
    actions = ncu_report.load_report(write_report(tmp_path / "a.ncu-rep", [Launch(nvtx=s) for s in states]))[
        0
    ]
    telling = 0
    for _ in range(600):
        includes, excludes = ([RandomFilter(rng) for _ in range(rng.randrange(3))] for _ in range(2))
        expected = tuple(
            i
            for i, state in enumerate(states)
            if (not includes or any(f.matches(state) for f in includes))
            and not any(f.matches(state) for f in excludes)
        )
        texts = list(map(str, includes)), list(map(str, excludes))
        assert actions.actions_by_nvtx(*texts) == expected, texts
        telling += 0 < len(expected) < len(states)
    assert telling > 250


def test_every_filter_of_the_corpus(corpus, cli):
    cli("ingest", corpus / "made/nvtx.ncu-rep")
    actions = profdb.open(cli.db).report(1)[0]
    for case in json.loads((corpus / "expected/nvtx_filters.json").read_text()):
        flags = [
            word
            for kind in ["include", "exclude"]
            for text in case[kind]
            for word in [f"--nvtx-{kind}", text]
        ]
        if case["actions"] is None:
            assert "NVTX filter" in cli("actions", *flags, status=2).stderr
            with pytest.raises(ValueError, match="NVTX filter"):
                actions.actions_by_nvtx(case["include"], case["exclude"])
        else:
            assert list(actions.actions_by_nvtx(case["include"], case["exclude"])) == case["actions"], case
            assert [row["idx"] for row in cli.json("actions", *flags)] == case["actions"], case


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Two runs of the same five launches. Only read it."""
    cli = Profdb(tmp_path_factory.mktemp("nvtx"))
    states = {
        "bare": (),
        "forward": "step/forward",
        "indexed": "step/layer[0]",
        "loading": [NvtxDomain(start_end=["load", "9x"])],
        "reduce": [NvtxDomain(["allreduce"], name="NCCL")],
    }
    for number in [1, 2]:
        launches = [Launch(name, duration_ns=number, nvtx=state) for name, state in states.items()]
        cli("ingest", write_report(cli.folder / f"r{number}.ncu-rep", launches))
    return cli


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("regex:/[0-9]x,lo[a-z/]", (3,)),
        ("regex:[s.*/layer\\[\\d\\]]", (2,)),
        ("regex:o{1\\,2}ad", (3,)),
        ("step/forward/", (1,)),
        ("step/layer[0]/", (2,)),
    ],
)
def test_brackets_and_separators(history, text, expected):
    assert profdb.open(history.db).report(1)[0].actions_by_nvtx([text]) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("*/B", "between two ranges"),
        ("A/+", "between two ranges"),
        ("A//B", "no name"),
        ("A,", "no name"),
        ("@A", "domain before '@' has no name"),
        ("D@A,E@B", "more than one domain"),
        ("A\\", "backslash"),
        ("regex:(/", "not a regular expression"),
        ("regex:A[0-9]", "write /]"),
        ("A/" * 33, "over 32 names"),
    ],
)
def test_a_malformed_filter_names_its_cause(history, text, cause):
    assert cause in history("actions", "--nvtx-exclude", text, status=2).stderr


def test_filters_at_the_limits(tmp_path):
    actions = ncu_report.load_report(
        write_report(tmp_path / "a.ncu-rep", [Launch(nvtx="/".join("A" * 200))])
    )[0]
    assert actions.actions_by_nvtx(["A/*/" * 31 + "A]"], ["A/*/" * 31 + "B", "A/" * 31 + "B"]) == (0,)
    assert actions.actions_by_nvtx(["B/"] * 255 + ["A/"]) == (0,)
    with pytest.raises(ValueError, match="over 256"):
        actions.actions_by_nvtx(["A/"] * 257)
    with pytest.raises(TypeError, match="list"):
        actions.actions_by_nvtx("A/", [])


def test_actions_selects_across_runs(history):
    rows = history.json("actions", "--nvtx-include", "step/", "--nvtx-exclude", "regex:layer/")
    assert [(row["run"], row["idx"], row["name"]) for row in rows] == [
        ("r1", 1, "forward"),
        ("r2", 1, "forward"),
    ]
    ranges = [row["nvtx"] for row in history.json("actions", "--run", "r2")]
    assert ranges == [None, "step/forward/", "step/layer[0]/", "load,9x", "NCCL@allreduce/"]


def test_explain_prints_one_statement_that_binds_names_and_seeks(history):
    explained = history("actions", "--run", "r2", "--nvtx-include", "step/*/forward]", "--explain")
    assert "forward" not in explained.stdout
    assert explained.stderr == "?1 = 2\n?2 = step\n?3 = forward\n"
    assert [row[0] for row in history.sql(explained.stdout, 2, "step", "forward")] == [7]
    plan = [row[3] for row in history.sql("EXPLAIN QUERY PLAN " + explained.stdout, 2, "step", "forward")]
    assert [step for step in plan if re.match(r"SCAN \w", step) or "AUTOMATIC" in step] == []


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--nvtx-include", "step"], "a push/pop range. Did you mean 'step/'?"),
        (["--nvtx-include", "regex:^ste"], "Did you mean 'regex:^ste/'?"),
        (["--nvtx-include", "load/"], "a start/end range. Did you mean 'load'?"),
        (["--nvtx-include", "allreduce"], "Did you mean 'NCCL@allreduce/'?"),
        (["--nvtx-include", "layer[0]"], "Did you mean 'layer\\[0\\]/'?"),
        (["--nvtx-include", "forward/", "--nvtx-exclude", "step/"], "excludes remove every action"),
    ],
)
def test_an_empty_selection_is_explained(history, flags, advice):
    for command in [["actions"], ["query", "SELECT * FROM actions"]]:
        result = history(*command, *flags, "--format", "json")
        assert json.loads(result.stdout) == []
        assert advice in result.stderr
        assert "step/  (push/pop, 4 actions)" in result.stderr


def test_a_report_without_ranges_is_explained(cli):
    cli("ingest", write_report(cli.folder / "a.ncu-rep", [Launch()]))
    assert "--nvtx" in cli("actions", "--nvtx-include", "A/").stderr


def test_query_flags_narrow_every_view(history):
    sql = "SELECT (SELECT count(*) FROM actions) AS actions, (SELECT sum(value) FROM metrics) AS total"
    assert history.json("query", sql, "--nvtx-include", "step/") == [{"actions": 4, "total": 6}]
    assert "read-only" in history("query", "DELETE FROM _runs", "--nvtx-include", "step/", status=2).stderr


def test_nvtx_match_in_sql(history):
    database = profdb.open(history.db)
    sql = """SELECT DISTINCT name FROM actions
             WHERE nvtx_match(action_id, ?) AND NOT nvtx_match(action_id, 'forward]')"""
    assert database.query(sql, ["step/"]) == [("indexed",)]
    by_row = "SELECT nvtx_match(4, column1) FROM (VALUES ('load'), ('load/'), (NULL))"
    assert database.query(by_row) == [(1,), (0,), (None,)]
    with pytest.raises(ValueError, match="between two ranges"):
        database.query(sql, ["*/B"])
