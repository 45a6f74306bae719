"""What `ncu` prints without --csv. All numbers here are synthetic."""

import pytest

SPEED = "GPU Speed Of Light Throughput"
HEADING = "  void lib::gemm<64>(float *) (16, 16, 1)x(512, 1, 1), Context 1, Stream 7, Device 0, CC 8.6\n"


def table(*rows, widths=(24, 11, 12), header=True):
    def line(label, unit, value):
        return f"    {label:{widths[0]}} {unit:>{widths[1]}} {value:>{widths[2]}}\n"

    rule = line(*("-" * width for width in widths))
    head = line("Metric Name", "Metric Unit", "Metric Value") + rule if header else ""
    return rule + head + "".join(line(*row) for row in rows) + rule + "\n"


def section(*rows, title=SPEED, **options):
    return f"    Section: {title}\n" + table(*rows, **options)


PAGE = (
    "==PROF== Connected to process 9267\nTime: 3 s[9267] a.out@127.0.0.1\n"
    + HEADING
    + "\n    NVTX Push/Pop Stack for Thread 5:\n"
    + "      <default domain>\n        <0,step>\n          Uint32: 7\n"
    + section(("Duration", "us", "431.84"), ("Elapsed Cycles", "cycle", "567,956"))
    + "    OPT   Est. Local Speedup: 12.5%\n          The grid is\n          too small.\n"
    + "    ----- ---------------------\n    INF   Fine.\n\n"
    + "    ------ ---- -----\n    Opcode Kind Count\n    ------ ---- -----\n"
    + "    FFMA   math    12\n    ------ ---- -----\n\n"
    + "    Table Name : Peaks\n"
    + table(("Duration", "ms", "9.00"))
    + HEADING.replace("void lib::gemm<64>", "copy")
    + section(("Duration", "ns", "(!) nan"), ("Memory Throughput", "%", "64.86"))
)
VALUES = """SELECT a.name, m.name, value FROM actions a JOIN metrics m USING (action_id)
            WHERE m.name NOT GLOB '[ld]*__*'"""


def ingest(cli, text, *options, status=0):
    return cli("ingest", "-", *options, input=text, status=status).stderr


@pytest.mark.parametrize(
    "text",
    [
        PAGE,
        "\ufeff" + PAGE.replace("\n", "  \r\n"),
        "".join(f"    {line}" for line in PAGE.splitlines(keepends=True)),
        PAGE.replace("431.84", "431,84")
        .replace("567,956", "567.956")
        .replace("9.00", "9,00")
        .replace("64.86", "64,86"),
    ],
    ids=["clean", "windows", "indented", "german"],
)
def test_a_page_gives_its_launches_metrics_ranges_and_findings(cli, text):
    ingest(cli, text)
    assert cli.sql("SELECT code, count FROM diagnostics") == [("no_duration", 1)]
    assert cli.sql("SELECT name, duration_ns, grid_y, block_x, pid, process, stream_id FROM actions") == [
        ("gemm", 431840, 16, 512, 9267, "a.out", 7),
        ("copy", None, 16, 512, 9267, "a.out", 7),
    ]
    assert set(cli.sql(VALUES)) == {
        ("gemm", "gpu__time_duration.sum", 431840),
        ("gemm", "gpc__cycles_elapsed.max", 567956),
        ("gemm", f"{SPEED}: Peaks: Duration", 9e6),
        ("copy", "gpu__time_duration.sum", None),
        ("copy", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", 64.86),
    }
    assert cli.sql("SELECT name, payload FROM nvtx_ranges") == [("step", 7)]
    assert cli.sql("SELECT type, message, speedup, speedup_type FROM findings") == [
        ("optimization", "The grid is too small.", 12.5, "local"),
        ("ok", "Fine.", None, None),
    ]
    assert cli.sql("SELECT format, rounded FROM reports") == [("ncu-console", 1)]


def test_older_versions_have_a_date_no_header_and_broken_names(cli):
    rows = [
        ("Duration", "msecond", "3.32"),
        ("smsp__inst_executed_op_g", "inst", "12"),
        ("lobal_ld.sum", "", ""),
    ]
    ingest(cli, "  sums(float*), 2020-Jul-28 06:48:36, Context 1, Stream 7\n" + section(*rows, header=False))
    assert cli.sql("SELECT name, duration_ns, time FROM actions") == [
        ("sums", 3.32e6, "2020-07-28T06:48:36Z")
    ]
    assert cli.one("SELECT value FROM metrics WHERE name = 'smsp__inst_executed_op_global_ld.sum'") == 12


@pytest.mark.parametrize("rows", [[], [("", "", "35 (10; 20;"), ("", "", "5)")]], ids=["empty", "nameless"])
def test_a_table_without_a_named_metric_ends_like_any_other(cli, rows):
    ingest(
        cli, HEADING + section(*rows, title="Instruction Statistics") + section(("Duration", "us", "2.50"))
    )
    assert cli.sql(VALUES) == [("gemm", "gpu__time_duration.sum", 2500)]


def test_the_raw_page_has_dashes_only_below_its_header(cli):
    page = HEADING + "".join(table(("gpu__time_duration.sum", "us", "2.50")).splitlines(keepends=True)[1:4])
    assert "cut short" in ingest(cli, page[:-2], status=2)
    ingest(cli, page)
    assert cli.one("SELECT duration_ns FROM actions") == 2500


def test_a_cut_page_is_refused_or_kept_without_its_last_launch(cli):
    cut = PAGE[: PAGE.rindex("4.86")]
    assert "--partial" in ingest(cli, cut, status=2)
    ingest(cli, cut, "--partial")
    assert cli.column("SELECT name FROM actions") == ["gemm"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADING + HEADING + 2 * section(("Duration", "us", "1.50")), "several processes"),
        (PAGE.replace("    Elapsed Cycles", HEADING + "    Elapsed Cycles"), "several processes"),
        (HEADING + "    Duration      us     1.50\n", "whole output"),
        ("".join(f"0: {line}" for line in PAGE.splitlines(keepends=True)), "prefix"),
        (
            PAGE.replace("Duration                          us", "Duration  us" + 11 * " " + "431.84 and"),
            "line up",
        ),
    ],
)
def test_a_page_whose_values_have_no_sure_launch_is_refused(cli, text, cause):
    assert cause in ingest(cli, text, status=2)
