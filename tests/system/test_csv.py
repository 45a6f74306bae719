"""The CSV that `ncu --csv` prints, as it is and as people save it. All numbers here are synthetic."""

import csv
import io
import random

import pytest
from harness import Profdb

LAUNCH_COLUMNS = [
    "ID",
    "Process ID",
    "Process Name",
    "Kernel Name",
    "Stream",
    "Block Size",
    "Grid Size",
    "CC",
]
DETAILS = [*LAUNCH_COLUMNS, "Section Name", "Metric Name", "Metric Unit", "Metric Value"]
SPEED = "GPU Speed Of Light Throughput"


def launch(index=0, kernel="void lib::gemm<64, 8>(float *, int)"):
    return [str(index), "4242", "app", kernel, "7", "(16, 16, 1)", "(64, 2, 1)", "8.0"]


def text_of(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"quoting": csv.QUOTE_ALL, "lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def details(*metrics):
    """One launch with these (name, unit, value)."""
    return text_of([DETAILS, *([*launch(), SPEED, *metric] for metric in metrics)])


ROWS = [
    DETAILS,
    [*launch(0), SPEED, "Duration", "us", "431.80"],
    [*launch(0), SPEED, "Elapsed Cycles", "cycle", "567,956"],
    [*launch(0), "Memory Workload Analysis", "Memory Throughput", "Gbyte/s", "549.44"],
    [*launch(1, "copy"), SPEED, "Duration", "ms", "2.00"],
    [*launch(1, "copy"), SPEED, "Memory Throughput", "%", "64.86"],
]
CLEAN = text_of(ROWS)


def ingest(cli, text, *options, status=0):
    return cli("ingest", "-", *options, input=text, status=status).stderr


def values(cli):
    return dict(cli.sql("SELECT name, value FROM metrics"))


def content(cli):
    return [
        cli.sql(f"SELECT * FROM {view}")
        for view in ("actions", "metrics", "action_properties", "diagnostics")
    ]


def test_details_page(cli):
    ingest(cli, CLEAN)
    assert cli.sql("SELECT name, duration_ns, block_y, grid_x, stream_id, pid, process FROM actions") == [
        ("gemm", 431_800, 16, 64, 7, 4242, "app"),
        ("copy", 2_000_000, 16, 64, 7, 4242, "app"),
    ]
    found = values(cli)
    assert found["gpc__cycles_elapsed.max"] == 567_956
    assert found["dram__bytes.sum.per_second"] == 549.44e9
    assert found["gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"] == 64.86
    assert found["launch__grid_size"] == 128
    assert cli.column("SELECT compute_capability FROM devices") == ["8.0"]
    assert cli.sql("SELECT format, rounded FROM reports") == [("ncu-csv", 1)]
    assert cli.column("SELECT value FROM action_properties WHERE name = 'duration_rounding_ns'") == [
        "5",
        "5000",
    ]


def test_raw_page(cli):
    header = [*LAUNCH_COLUMNS, "gpu__time_duration.sum", "launch__tpc_enabled", "launch__func_cache_config"]
    units = [""] * len(LAUNCH_COLUMNS) + ["usecond", "", ""]
    rows = [[*launch(index), "1.25", "0,1", "CachePreferL1"] for index in range(2)]
    assert "row of units" in ingest(cli, text_of([header, *rows]), status=2)
    ingest(cli, text_of([header, units, *rows]))
    assert cli.column("SELECT duration_ns FROM actions") == [1250, 1250]
    assert (values(cli)["launch__tpc_enabled"], values(cli)["launch__func_cache_config"]) == (
        "0,1",
        "CachePreferL1",
    )


def test_a_list_of_names_can_be_printed_as_its_length(cli):
    ingest(cli, details(("numa__dev_display_name_all", "", "2")))
    assert values(cli)["numa__dev_display_name_all"] == 2


def with_cells(change):
    return [[change(cell) for cell in row] for row in ROWS]


def respelt(numbers):
    by_value = dict(zip(["431.80", "567,956", "549.44", "2.00", "64.86", "8.0"], numbers, strict=True))
    return with_cells(lambda cell: by_value.get(cell, cell))


LINES = CLEAN.splitlines(keepends=True)
SAVED_AGAIN = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": text_of(ROWS, delimiter="\t", quoting=csv.QUOTE_MINIMAL),
    "german spreadsheet": text_of(
        respelt(["431,8", "567.956", "549,44", "2", "64,86", "8"]), delimiter=";", quoting=csv.QUOTE_MINIMAL
    ),
    "french": text_of(respelt(["431,80", "567\u202f956", "549,44", "2,00", "64,86", "8,0"])),
    "exponents": text_of(respelt(["4.3180E+02", "5.67956E+05", "549.44", "2.00", "64.86", "8E+00"])),
    "capitals": text_of([[name.upper() for name in DETAILS], *ROWS[1:]]),
    "padding": text_of(with_cells(lambda cell: f" {cell} ")),
    "columns reversed": text_of([row[::-1] for row in ROWS]),
    "extra column": text_of([[*row, "my_notes"] for row in ROWS]),
    "title and empty rows": "Nightly kernel profile\n,,,\n" + "\n,,,,,,,,,,,\n".join(LINES),
    "program output": 'a 5" disk, "open\n1,2,3,4,5\n==PROF== Connected\n'.join(["", *LINES]),
    "output without line ends": "working...".join(["", *LINES]),
    "two logs joined": "".join([*LINES[:4], LINES[0], *LINES[4:]]),
}


@pytest.mark.parametrize("variant", SAVED_AGAIN)
def test_a_file_saved_again_gives_the_same_result(cli, variant):
    clean = Profdb(cli.folder, "clean.sqlite")
    ingest(clean, CLEAN)
    ingest(cli, SAVED_AGAIN[variant])
    assert content(cli) == content(clean)


@pytest.mark.parametrize(("group", "mark"), [(",", "."), (".", ","), ("\u00a0", ","), ("’", "."), ("", ".")])
def test_numbers_survive_every_locale(cli, group, mark):
    seeded = random.Random(6)
    numbers = {f"x__n{n}.sum": seeded.randrange(10 ** seeded.randint(1, 14)) / 100 for n in range(300)}
    locale = str.maketrans({",": group, ".": mark})
    printed = {name: f"{n:,.2f}".removesuffix(".00").translate(locale) for name, n in numbers.items()}
    ingest(cli, details(*((name, "", text) for name, text in printed.items())))
    assert {name: values(cli)[name] for name in numbers} == numbers


@pytest.mark.parametrize(("mark", "expected"), [("point", 567_956), ("comma", 567.956)])
def test_an_ambiguous_number_needs_the_option(cli, mark, expected):
    text = details(("Elapsed Cycles", "cycle", "567,956"))
    assert '"567,956" on line 2' in (message := ingest(cli, text, status=2))
    assert "--decimal" in message
    ingest(cli, text, "--decimal", mark)
    assert values(cli)["gpc__cycles_elapsed.max"] == expected


@pytest.mark.parametrize(
    ("name", "unit", "value", "base_unit"),
    [
        ("gpu__time_duration.sum", "second", 1.5e9, "ns"),
        ("gpu__time_duration.sum", "MS", 1.5e6, "ns"),
        ("sm__cycles_elapsed.avg.per_second", "cycle/usecond", 1.5e6, "hz"),
        ("sm__cycles_elapsed.avg.per_second", "Ghz", 1.5e9, "hz"),
        ("lts__t_sectors.sum.per_second", "sector/ns", 1.5e9, "sector/s"),
        ("launch__shared_mem_per_block", "Kbyte/block", 1500, "byte/block"),
        ("derived__pct_occupancy_per_shared_mem_size", "%/Kbyte", 1500, "%/byte"),
    ],
)
def test_values_are_in_base_units(cli, name, unit, value, base_unit):
    ingest(cli, details((name, unit, "1.50")))
    assert cli.sql("SELECT value, unit FROM metrics WHERE name = ?", name) == [(value, base_unit)]


def test_an_unknown_unit_is_kept_and_is_no_duration(cli):
    assert "fortnight" in ingest(cli, details(("Duration", "fortnight", "1.50")))
    assert cli.sql("SELECT value, unit FROM metrics WHERE name LIKE 'gpu__time%'") == [(1.5, "fortnight")]
    assert cli.column("SELECT code FROM diagnostics") == ["unknown_unit"]
    assert cli.one("SELECT duration_ns FROM actions") is None


def test_only_certain_labels_become_names(cli):
    ingest(cli, details(("SM Busy", "%", "1.50"), ("Mine (sm__cycles_active.max)", "cycle", "7")))
    assert (values(cli)[f"{SPEED}: SM Busy"], values(cli)["sm__cycles_active.max"]) == (1.5, 7)


@pytest.mark.parametrize("text", ["nan", "n/a", "0", "", "-5", "inf", "1e300", "#VALUE!", "about 12"])
def test_a_failed_launch_has_no_duration(cli, text):
    ingest(cli, details(("Duration", "us", text)))
    assert cli.one("SELECT duration_ns FROM actions") is None
    codes = ["no_duration", "not_a_number"] if len(text) > 5 else ["no_duration"]
    assert cli.column("SELECT code FROM diagnostics ORDER BY code") == codes


@pytest.mark.parametrize(
    ("signature", "name"),
    [
        ("sigma_gpu_34", "sigma_gpu_34"),
        ("enable_if<!T7, void>::type kernel<int, P<const A>>(T13)", "kernel"),
        ("void <unnamed>::fill<f(int)::[lambda() (instance 3)], (1 > 0)>(int (*)(int))", "fill"),
        ("copy[v1,cw51](Array<long long, 1>)", "copy"),
        ("void sort<less::operator>>(int *)", "sort"),
    ],
)
def test_function_names(cli, signature, name):
    ingest(cli, text_of([DETAILS, [*launch(0, signature), SPEED, "Duration", "ns", "5"]]))
    assert cli.sql("SELECT name, demangled_name FROM actions") == [(name, signature)]


def test_rule_columns_become_findings(cli):
    header = [
        *DETAILS,
        "Rule Name",
        "Rule Type",
        "Rule Description",
        "Estimated Speedup Type",
        "Estimated Speedup",
    ]
    rule = [*launch(), "Occupancy", "", "", "", "Achieved", "OPT", "Two\nlines.", "local", "12,5"]
    ingest(cli, text_of([header, ROWS[1], rule]))
    assert cli.sql("SELECT rule, origin, type, message, speedup, speedup_type FROM findings") == [
        ("Achieved", "report", "optimization", "Two\nlines.", 12.5, "local")
    ]


def test_nvtx_names_with_colons_and_json_with_bare_quotes(cli):
    ranges = '9  "D:aten::mm:none:none:none:none:none:none"  "D:j:Json:JSON:RGB:0xff0000ff:ASCII:j" '
    text = text_of([["thread Domain:Push/Pop_Range:PL_Type", *DETAILS], [ranges, *ROWS[1]]])
    ingest(cli, text.replace("JSON", '{"a":"x","b":["y", 1]}'))
    assert cli.sql("SELECT domain, depth, name, payload FROM nvtx_ranges") == [
        ("D", 0, "aten::mm", None),
        ("D", 1, "j", '{"a":"x","b":["y", 1]}'),
    ]
    assert cli.sql("SELECT thread_id, duration_ns FROM actions") == [(9, 431_800)]


REFUSED = {
    "==ERROR== ERR_NVGPUCTRPERM": "==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM - no permission\n",
    "no table": "name,age\nx,1\n",
    "no launches": LINES[0],
    "empty": "",
    "two formats": details(("Duration", "us", "1.25"), ("SM Frequency", "Ghz", "1,25")),
    "--print-summary": text_of([["Invocations", *DETAILS]]),
    '"Metric Unit" column': CLEAN.replace("Metric Unit", "U"),
    "sort the table by ID": "".join([*LINES[:2], LINES[4], LINES[2]]),
    "needs quotes": CLEAN.replace('"567,956"', "567,956"),
    "breaks off": "".join([*LINES[:2], LINES[2][:13] + "\n", *LINES[3:]]),
    "cut short": CLEAN[:-4],
    "Save it as UTF-8": CLEAN.encode("utf-16"),
    "line 5 is not UTF-8": CLEAN.replace("copy", "copié").encode("cp1252"),
    "limit of 16 MiB": "x" * (17 << 20),
    "name the file": b"NVR\0",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause_and_store_nothing(cli, cause):
    assert cause in ingest(cli, REFUSED[cause], status=2)
    assert cli.sql("SELECT * FROM runs") == []


def test_partial_keeps_the_complete_launches(cli):
    ingest(cli, CLEAN[:-4], "--partial")
    assert cli.sql("SELECT name, partial FROM actions JOIN reports USING (report_id)") == [("gemm", 1)]


def test_a_folder_is_searched_for_what_is_ours(cli):
    files = {
        "a.CSV": CLEAN,
        "b.log": "hello\n" + CLEAN,
        "other.csv": "a,b\n1,2\n",
        "ncu.log": "==PROF== Report: x\n",
    }
    for name, text in files.items():
        (cli.folder / name).write_text(text)
    cli("ingest", ".")
    assert cli.column("SELECT name FROM runs") == ["a", "b"]
    assert "other.csv" in cli("ingest", "other.csv", status=2).stderr
    (cli.folder / "failed.csv").write_text("==ERROR== LaunchFailed\n")
    assert "==ERROR== LaunchFailed" in cli("ingest", ".", status=2).stderr
