"""Clicks through the explorer on real reports, and holds its figures against the commands'."""

import re
import shutil

import pytest
from browser import ENTER, wait_for
from builds import launch
from harness import Profdb
from server import serving

GPP = "gpp-rtx4060"


@pytest.fixture(scope="module")
def real(corpus, tmp_path_factory):
    """Each folder of reports is a branch."""
    cli = Profdb(tmp_path_factory.mktemp("real"))
    for folder in (GPP, "cutlass-a100", "kokkos-gh200"):
        for number, path in enumerate(sorted((corpus / "reports" / folder).iterdir())):
            details = (
                "--branch",
                folder,
                "--commit",
                f"{folder[0]}{number}c0ffee",
                "--tag",
                f"file={path.stem}",
            )
            cli("ingest", path, "--run", path.stem, *details)
    cli("rules", "run")
    cli("ingest", corpus / "nsys/power-iteration-t4.sqlite", "--run", "trace")
    return cli


@pytest.fixture(scope="module")
def server(real):
    with serving(real) as started:
        yield started


def printed_rows(cli, *command, **options):
    """The cells of a command's table, rounded as it prints them."""
    lines = cli(*command, **options).stdout.splitlines()
    return [re.split(r" {2,}", line.strip()) for line in lines]


def launch_of(cli, run, order="action_id"):
    return cli.one(f"SELECT action_id FROM actions WHERE run_name = ? ORDER BY {order} LIMIT 1", run)


def test_two_runs_become_the_comparison_of_the_command(real, server, browser):
    browser.open(server.address)
    assert browser.texts("#runs .name") == [run["name"] for run in reversed(real.json("runs"))]
    browser.click("[name=gpu] option", "GH200")
    assert browser.texts("#runs .name") == ["fast", "slow"]
    browser.back()
    browser.type("[name=tag]", f"file=step0{ENTER}")
    assert browser.texts("#runs .name") == ["step0"]
    browser.click("[name=pick-baseline]")
    browser.run('one("[name=tag]").value = "";')
    browser.click("[name=branch] option", GPP)
    browser.click("[name=pick-candidate][value=step3]")
    browser.click("button", "Compare")

    expected = real.json("compare", "step0", "step3")
    assert browser.texts(".verdict > *") == ["Improved", expected["summary"]]
    printed = printed_rows(real, "compare", "step0", "step3")
    shown = [row[:5] for row in browser.rows(".entry")]
    assert len(shown) == len(expected["kernels"])
    assert shown[0] in [row[:5] for row in printed]
    assert [row[:2] for row in shown] == [[it["label"], it["verdict"]] for it in expected["kernels"]]

    browser.back()
    state = 'return [one("[name=branch]").value, all(":checked[type=radio]").map((it) => it.value).sort()];'
    assert browser.run(state) == [GPP, ["step0", "step3"]]


def test_a_kernel_over_time_leads_to_its_launches(real, server, browser):
    metric = "launch__registers_per_thread"
    values = 'return Chart.getChart(one("#history canvas")).data.datasets.at(-1).data;'
    browser.open(server.view("run", name="step0"))
    browser.click(".entry .name a")
    (name,) = browser.texts("#kernel h2.name")
    series = next(it for it in real.json("history", "sigma_gpp_gpu_34")["series"] if it["label"] == name)
    assert browser.run(values) == [point["value"] for point in series["points"]]
    changes = browser.texts("#history .changes li")
    assert len(changes) == len(series["changes"]) > 0
    for text, change in zip(changes, series["changes"], strict=True):
        assert text.startswith(f"{change['change']:+.1%} at {change['run']} ({change['commit']})")

    browser.type("[name=metric]", metric + ENTER)
    series = real.json("history", "sigma_gpp_gpu_34", "--metric", metric)["series"]
    points = next(it for it in series if it["label"] == name)["points"]
    assert browser.run(values) == [point["value"] for point in points]
    address = browser.address()

    browser.click_point("#history canvas", 2)
    assert browser.texts(".fact b a") == [points[2]["run"]]
    browser.back()
    assert (browser.address(), browser.texts("#history figcaption b")) == (address, [metric])
    browser.open(address)
    assert browser.run(values) == [point["value"] for point in points]


def test_a_launch_shows_what_show_findings_and_roofline_do(real, server, browser):
    action = launch_of(real, "s8", "duration_ns DESC")
    browser.open(server.view("launch", id=action))
    listed = [
        it for it in real.json("findings", "--run", "s8") if it["action_id"] == action and it["at_stake_ns"]
    ]
    assert browser.texts("#findings b")[: len(listed)] == [it["title"] for it in listed] != []
    printed = real("findings", "--run", "s8", "--all").stdout
    assert all(
        text.removeprefix("up to ").removesuffix(" at stake") in printed
        for text in browser.texts(".stake strong")
    )
    plotted = browser.run("""return Chart.getChart(one("#roofline canvas")).data.datasets
        .flatMap(({ data }) => data).filter((it) => it.kernel).map((it) => [it.x, it.y]);""")
    points = [it for it in real.json("roofline", "--run", "s8") if it["action_id"] == action]
    leading = max(points, key=lambda it: it["ops_per_second"])
    assert pytest.approx([leading["intensity"], leading["ops_per_second"]]) in plotted

    browser.click(".tabs a", "Metrics")
    rows, printed = browser.rows(".pairs tr"), printed_rows(real, "show", action)
    assert len(rows) == len(real.json("show", action)) > 50
    assert [row for row in rows if row not in [it[:2] for it in printed]] == []

    browser.click(".tabs a", "Source")
    hottest = real.json("show", action, "--source")[0]
    assert [f"{hottest['percent']:.1f}%", str(hottest["line"])] in [
        row[:2] for row in browser.rows(".source tr")
    ]


def test_sass_is_that_of_show(real, server, browser):
    if not shutil.which("nvdisasm"):
        pytest.skip("nvdisasm is not on PATH")
    action = launch_of(real, "s8", "duration_ns DESC")
    browser.open(server.view("launch", id=action))
    browser.click(".tabs a", "SASS")
    listed = real.json("show", action, "--sass", "--all")
    offsets = {hex(it["pc"]): f"{it['offset']:#06x}" for it in listed}
    expected = [re.sub("0x[0-9a-f]{9,}$", lambda it: offsets[it[0]], row["sass"]) for row in listed]
    assert browser.texts(".source .code") == expected != [it["sass"] for it in listed]

    target = """const row = one("tr.target"), { top } = row.getBoundingClientRect();
        return [row.cells[1].textContent, top > 50 && top < 850];"""
    with browser.holding("sass"):  # which is not asked for again
        browser.click(".code a")
        assert wait_for(lambda: browser.texts("tr.target .line")) == browser.texts(".code a")[:1]
    browser.click(".hottest a")
    assert browser.run(target) == [offsets[hex(max(listed, key=lambda it: it["percent"])["pc"])], True]

    hot = real.json("show", action, "--source")[0]
    of_line = [it for it in listed if (it["file"], it["line"]) == (hot["file"], hot["line"])]
    browser.click(".tabs a", "Source")
    browser.click(".line a", str(hot["line"]))
    assert browser.texts(".marked .line") == [offsets[hex(it["pc"])] for it in of_line]
    assert browser.run(target) == [offsets[hex(max(of_line, key=lambda it: it["percent"])["pc"])], True]


def test_a_finding_leads_to_its_line(real, server, browser):
    browser.open(server.address)
    browser.click("#menu a", "Findings")
    listed = real.json("findings")
    titles = browser.texts(".finding b")
    assert titles[:5] == [it["title"] for it in listed[:5]]
    marked = next(it for it in listed if it["line"])
    seen = browser.texts(".lifetime")[listed.index(marked)]
    assert marked["first_seen"] in seen
    assert marked["last_seen"] in seen

    browser.click(".places a", f"{marked['file'].rpartition('/')[2]}:{marked['line']}")
    top, line = browser.run(
        'return [one("tr.target").getBoundingClientRect().top, one(".target .line").textContent];'
    )
    assert (line, 50 < top < 850) == (str(marked["line"]), True)
    browser.back()
    assert browser.texts(".finding b") == titles


def test_the_diff_of_two_launches(real, server, browser):
    old, new = launch_of(real, "slow"), launch_of(real, "fast")
    browser.open(server.view("compare", baseline="slow", candidate="fast"))
    browser.click("article a", "Diff")
    expected = real.json("diff", old, new)
    assert browser.texts(".verdict > div > div")[0].lower() == expected["summary"].lower()
    assert browser.texts("#metrics td.main") == [it["label"] for it in expected["metrics"]][:50]
    printed = [row[:3] for row in printed_rows(real, "diff", old, new)]
    duration = next([row[0], *row[2:4]] for row in browser.rows("#metrics tbody tr") if row[0] == "Duration")
    assert duration in printed

    old, new = launch_of(real, "s8-persistent"), launch_of(real, "s8")
    browser.open(server.view("launch", id=new))
    browser.type("form input", f"{old}{ENTER}")
    browser.click(".tabs a", "Source")
    aligned = real.json("diff", old, new, "--source")["source"]
    assert (
        browser.texts(".aligned .new") == [it["candidate"]["text"] for it in aligned if it["candidate"]] != []
    )


def test_the_time_breakdown_of_a_trace(real, server, browser):
    browser.open(server.address)
    browser.click("a", "time breakdown")
    expected, printed = real.json("timeline"), real("timeline").stdout
    (busy,) = browser.texts(".device .last")
    assert all(time in printed for time in re.fullmatch("Busy for (.*) of (.*)", busy).groups())
    assert browser.texts("#findings b") == [it["title"] for it in expected["findings"]] != []
    assert [row[1] for row in browser.rows("#kernels tbody tr")][:5] == [
        f"{it['launches']:,}" for it in expected["kernels"]
    ]
    browser.click("#kernels .name a")
    assert browser.texts("#points .name") == ["trace"]


def test_the_console(real, server, browser):
    browser.open(server.view("sql"))
    browser.click("aside a", "slowest-kernels")
    browser.type("[name=':run']", f"s8{ENTER}")
    assert [row[:3] for row in browser.rows("#result tbody tr")] == [
        row[:3] for row in printed_rows(real, "query", "slowest-kernels", "-p", "run=s8")[2:]
    ]

    sql = "SELECT run_name, max(duration_ns) top_ns, count(*) n FROM actions"
    sql += " WHERE run_name GLOB :runs GROUP BY 1"
    browser.open(server.view("sql"))
    browser.type("textarea.editor", sql)
    browser.type("[name=':runs']", f"step*{ENTER}")
    expected = real.json("query", sql, "-p", "runs=step*")
    plotted = 'return Chart.getChart(one("canvas")).data.datasets[0].data.map((it) => it.y);'
    assert browser.run(plotted) == [row["top_ns"] for row in expected]
    browser.click("[name=y] option[value=n]")
    browser.open(browser.address())
    assert browser.run(plotted) == [row["n"] for row in expected]

    browser.click("button", "Download CSV")
    saved = browser.folder / "query.csv"
    wait_for(lambda: saved.exists() and saved.stat().st_size)
    assert saved.read_text() == real("query", sql, "-p", "runs=step*", "--format", "csv").stdout

    browser.open(server.view("sql", sql="SELECT nme FROM runs"))
    assert browser.texts(".failure")[0] in real("query", "SELECT nme FROM runs", status=2).stderr


def test_every_view_fits_a_narrow_screen(real, server, browser):
    action = launch_of(real, "s8")
    browser.resize(420)
    for address in [
        server.address,
        server.view("compare", baseline="step0", candidate="step5"),
        server.view("run", name="s8"),
        server.view("kernel", launch=action),
        *(server.view("launch", id=action, tab=tab) for tab in ("", "metrics", "source")),
        server.view("diff", baseline="slow", candidate="fast"),
        server.view("timeline", run="trace"),
        server.view("findings"),
        server.view("kernels"),
        server.view("steps", launch=launch_of(real, "step3")),
        server.view("sql", sql="slowest-kernels"),
    ]:
        browser.open(address)
        browser.run('one(".entry")?.click();')
        assert browser.misfits() == [], address


def test_new_runs_appear_while_it_is_open(builds, browser):
    builds.add("first", [launch()])
    with serving(builds.cli) as served:
        browser.open(served.address)
        assert browser.texts("#runs .name") == ["first"]
        builds.add("second", [launch()])
        wait_for(lambda: browser.texts("#runs .name") == ["second", "first"])

        browser.click("#menu a", "Kernels")
        browser.click("#kernels .name a")
        builds.add("third", [launch()])
        wait_for(lambda: browser.run('return !one("#refresh").hidden;'))
        browser.click("#refresh")
        assert browser.texts("#points .name") == ["third", "second", "first"]


def test_names_stay_text_in_every_view(builds, browser):
    markup = """<img src=x onerror="faults.push('ran')">&amp;#/?a=b,%"""
    for number in range(2):
        kernel = launch(markup, 1 + number, demangled_name=f"{markup}(int)", mangled_name="_Z1kPf")
        builds.cli(
            "ingest",
            builds.write("a", [kernel]),
            "--run",
            f"{markup}{number}",
            "--branch",
            markup,
            "--tag",
            f"k={markup}",
        )
    with serving(builds.cli, "--title", markup) as served:
        browser.open(served.address)
        for selector, text in [
            ("#runs .name a", ""),
            ("a", "Compare with the run before"),
            ("article a", "Diff"),
            (".fact a", ""),
            ("a", "History"),
            ("#menu a", "Kernels"),
            ("#menu a", "SQL"),
            ("aside a", "slowest-kernels"),
        ]:
            browser.click(selector, text)
            assert browser.texts("img, .failure") == [], text
            assert text == "SQL" or markup in browser.texts("main")[0], text
