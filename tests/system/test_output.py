"""Names stay text in every format, and the program behaves in a shell."""

import csv
import io
import os
import pty
import re
import signal
import subprocess

import pytest
from harness import PROGRAM

from synthetic import Launch, Section, write_report

NAME = "=cmd|'x'!A1 \x1b[2J\x9b\u202e<b>*a*_b_ [x](y)\n\"q\",\udcff"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


@pytest.fixture
def odd(cli):
    launch = Launch(NAME, {"m": NAME}, nvtx=NAME, sections=[Section("S", NAME, {"m": NAME})])
    result = cli("ingest", write_report(cli.folder / "a.ncu-rep", [launch]), "--run", NAME)
    assert "\x1b" not in result.stderr
    return cli


@pytest.mark.parametrize("form", ["table", "csv", "json", "markdown"])
@pytest.mark.parametrize(
    "command", [["runs"], ["kernels"], ["show"], ["actions"], ["query", "SELECT * FROM actions"]]
)
def test_no_control_code_is_printed(odd, command, form):
    printed = odd(*command, "--format", form).stdout
    assert "cmd" in printed
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", printed)


def test_no_control_code_is_in_a_json_document(odd):
    printed = odd("diff", "1", "1", "--format", "json").stdout
    assert "cmd" in printed
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", printed)


def test_csv_is_not_a_formula_but_numbers_are_numbers(odd):
    printed = odd("query", 'SELECT name, -1.5 AS "@n", NULL AS z FROM kernels', "--format", "csv").stdout
    header, row = csv.reader(io.StringIO(printed))
    assert header == ["name", "'@n", "z"]
    assert row[0].startswith("'=cmd")
    assert '\n"q",' in row[0]
    assert row[1:] == ["-1.5", ""]


def test_markdown_has_no_markup(odd):
    _, _, row = odd("query", "SELECT name, 'a__b_c' FROM kernels", "--format", "markdown").stdout.splitlines()
    assert r"cmd\|" in row
    assert r"&lt;b&gt;\*a\*\_b\_ \[x\](y)" in row
    assert "a__b_c" in row


def test_json_is_exact(odd):
    assert odd.json(
        "query", "SELECT name, 0.1 + 0.2 x, 3.0 x, 9007199254740993 i, -9e999 f, x'ff' b FROM kernels"
    ) == [
        {
            "name": NAME[:-1] + "\ufffd",
            "x": 0.1 + 0.2,
            "x_2": 3.0,
            "i": 2**53 + 1,
            "f": float("-inf"),
            "b": "ff",
        }
    ]


def test_tables_align_wide_characters(demo):
    printed = demo("query", "SELECT '步步' AS a, 1 AS n UNION ALL SELECT 'é', 22").stdout
    assert printed == "a      n\n----  --\n步步   1\né     22\n"


def test_no_rows_still_make_a_valid_document(demo):
    printed = [demo("query", "SELECT 1 a WHERE 0", "--format", form).stdout for form in ("json", "csv")]
    assert printed == ["[]\n", "a\n"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(demo, no_color, coloured):
    ours, theirs = pty.openpty()
    demo("query", "SELECT 1", stdout=theirs, env={"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"\x1b[1m" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("ending", [signal.SIGPIPE, signal.SIGINT])
def test_a_closed_pipe_and_ctrl_c_end_it_silently(demo, ending):
    as_in_a_shell = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with demo.start("query", ENDLESS, "--format", "csv", **as_in_a_shell) as process:
        assert process.stdout.readline() == b"i\n"
        if ending == signal.SIGPIPE:
            process.stdout.close()
        else:
            process.send_signal(ending)
        assert process.wait(60) == -ending
        assert process.stderr.read() == b""


def test_a_result_that_cannot_be_written_is_an_error(demo):
    with open("/dev/full", "w") as full:
        assert "cannot write" in demo("runs", stdout=full, status=2).stderr


def test_usage_errors(cli):
    assert re.fullmatch(r"profdb \d+\.\d+\.\d+\n", cli("--version").stdout)
    assert "did you mean 'ingest'" in cli("injest", status=2).stderr
    assert "profdb runs --help" in cli("runs", "--format", "xml", status=2).stderr
    assert "KEY=VALUE" in cli("ingest", "a", "--tag", "x", status=2).stderr
    assert "ISO 8601" in cli("ingest", "a", "--time", "03/04/2025", status=2).stderr
    assert not cli.db.exists()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ing", "ingest"),
        ("rules ''", "forget list run"),
        ("ingest x --par", "--partial"),
        ("query slow", "slowest-kernels"),
        ("runs --format m", "markdown"),
        ("query --db ''", ""),
    ],
)
def test_completion(typed, offered):
    script = f"""source <("$0" completion bash); COMP_WORDS=(profdb {typed})
                 COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _profdb; echo "${{COMPREPLY[*]}}" """
    assert subprocess.check_output(["bash", "-c", script, PROGRAM], text=True).strip() == offered


def test_a_very_long_table_is_printed_whole_under_one_header(demo):
    sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)"
    lines = demo("query", f"{sql} SELECT i, 'x' AS t FROM n").stdout.splitlines()
    assert lines[:2] == ["    i  t", "-----  -"]
    assert lines[2:] == [f"{i:5}  x" for i in range(1, 50001)]
