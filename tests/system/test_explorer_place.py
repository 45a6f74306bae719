"""The explorer keeps what the user chose or typed, also while the server is slow, and can be stopped."""

import contextlib
from pathlib import Path

from browser import ENTER, TAB, wait_for
from builds import launch
from server import serving

from synthetic import Device

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
REGISTERS = "launch__registers_per_thread"
OTHER_GPU = Device(name="Other GPU")


def norm(size, ms, registers=32, **details):
    signature = f"void norm<{size}>(float*)"
    return launch(
        "norm",
        ms,
        {REGISTERS: registers},
        demangled_name=signature,
        mangled_name=f"_Z4normILi{size}EEvPf",
        **details,
    )


def subject(browser):
    return browser.texts("#kernel .signature, #kernel h2.name + .muted")


def test_a_kernels_page_stays_with_its_instance_grid_and_gpu(builds, browser):
    for number in range(4):
        late = number > 1
        launches = [
            norm(256, 2 if late else 1, grid=(8, 1, 1)),
            norm(256, 5, 64 if late else 32, grid=(16, 1, 1)),
            norm(512, 3, 128 if late else 32),
        ]
        builds.add(f"main-{number}", launches, "--branch", "main")
    builds.add("side", [norm(512, 1), norm(256, 7, grid=(8, 1, 1))], "--branch", "side")
    builds.add("elsewhere", [norm(256, 1, grid=(8, 1, 1), device=OTHER_GPU)], "--branch", "ported")
    with serving(builds.cli) as served:
        browser.open(served.view("kernel", name="norm"))
        first = subject(browser)
        assert "grid 8," in first[0] and "<256>" in first[1]
        browser.type("[name=metric]", REGISTERS + ENTER)
        assert (subject(browser), browser.texts("#history figcaption b")) == (first, [REGISTERS])
        browser.click("[name=branch] option", "side")
        assert (subject(browser), browser.texts("#points .name")) == (first, ["side"])
        browser.click("[name=last] option", "30")
        assert subject(browser) == first

        browser.click("[name=branch] option", "ported")
        assert browser.texts("#history") == [] and "have not measured" in browser.texts(".remarks")[0]
        browser.click("#variants figcaption a")
        assert "Other GPU" in subject(browser)[0]


def test_a_hit_in_the_list_of_kernels_opens_that_instance_on_that_gpu(builds, browser):
    for number in 1, 2:
        builds.add(f"r{number}", [norm(256, number), norm(512, 1), norm(512, 1, device=OTHER_GPU)])
    with serving(builds.cli) as served:
        browser.open(served.view("kernel", search="512"))
        rows = browser.rows("#kernels tbody tr")
        assert len(rows) == 2
        for number, row in enumerate(rows, 1):
            browser.click(f"#kernels tbody tr:nth-child({number}) .name a")
            place, signature = subject(browser)
            assert row[1] in place and "<512>" in signature
            browser.back()


def test_a_link_to_an_opened_row_outlasts_an_ingest(builds, browser):
    builds.add("first", [launch("small", 1), launch("large", 2)])
    with serving(builds.cli) as served:
        browser.open(served.view("run", name="latest"))
        browser.click(".entry:first-child td.number")
        address = browser.address()
        builds.add("second", [launch("larger", 3), launch("small", 1), launch("large", 2)])
        browser.open(address)
        assert browser.texts('.entry[aria-expanded="true"] .name') == ["large"]


def test_picks_and_pages_of_runs_are_kept(builds, browser):
    builds.add_series([1.0] * 60)
    with serving(builds.cli) as served:
        browser.open(served.address)
        browser.click("[name=pick-candidate][value=r59]")
        browser.click("[name=pick-candidate][value=r58]")
        browser.click(".pages a", "Older")
        browser.click("[name=pick-baseline][value=r3]")
        older, names = browser.address(), browser.texts("#runs .name")
        browser.click(".pages a", "Newer")
        assert [browser.value(f"[name={it}]") for it in ("baseline", "candidate")] == ["run:r3", "run:r58"]
        assert browser.run('return all(".pick :checked").map((it) => it.value);') == ["r58"]
        builds.add("newest", [launch()])
        browser.open(older)
        assert browser.texts("#runs .name") == names == [f"r{it}" for it in range(9, -1, -1)]


def test_typing_goes_on_while_a_list_is_loaded(builds, browser):
    builds.add("build-01", [launch()])
    with serving(builds.cli) as served:
        browser.open(served.view("findings"))
        browser.run('window.field = one("[name=run]");')
        with browser.holding("findings"):
            browser.type("[name=kernel]", f"k{TAB}")
            browser.press("bui")
        browser.press("ld-")
        browser.run("")
        browser.press("01")
        assert browser.run("return [field.value, document.activeElement === field];") == ["build-01", True]


def test_a_late_answer_does_not_replace_a_newer_view(builds, browser):
    builds.add("first", [launch()])
    with serving(builds.cli) as served:
        browser.open(served.address)
        with browser.holding("findings"):
            browser.click("#menu a", "Findings")
            browser.click("#menu a", "Kernels")
            wait_for(lambda: browser.texts("h2") == ["Kernels"])
        assert browser.texts("h2, .failure") == ["Kernels"]


def test_sql_that_was_not_run_is_never_lost(builds, browser):
    builds.add("first", [launch()])
    typed = "SELECT :a AS not_run_yet"
    with serving(builds.cli) as served:
        browser.open(served.view("sql"))
        browser.type(".editor", typed)
        browser.type("[name=':a']", "7")
        browser.reload()
        assert (browser.value(".editor"), browser.texts("#result td")) == (typed, [])
        builds.add("second", [launch()])
        wait_for(lambda: browser.run('return !one("#refresh").hidden;'))
        browser.click("#refresh")
        assert browser.value(".editor") == typed
        browser.click("aside a", "slowest-kernels")
        assert browser.value(".editor") == "slowest-kernels"
        browser.click(".drafts button", typed)
        assert (browser.value(".editor"), browser.texts("#result td")) == (typed, [])
        browser.click("button", "Run")
        assert browser.texts("#result td") == ["7"]
        browser.click("aside a", "slowest-kernels")
        assert browser.texts(".drafts button") == []


def test_parameters_and_the_plot_outlast_a_change_of_the_query(builds, browser):
    builds.add("first", [launch()])
    plotted = 'return Chart.getChart(one("canvas")).data.datasets[0].data.map((it) => it.y);'
    with serving(builds.cli) as served:
        browser.open(served.view("sql"))
        browser.type(
            ".editor", "SELECT value AS x, value * :a AS n, -value AS n, 0 AS z FROM json_each('[1, 2]')"
        )
        browser.type("[name=':a']", f"5{ENTER}")
        browser.click("[name=y] option", "(2) n")
        assert browser.run(plotted) == [-1, -2]
        browser.type(".editor", " UNION ALL SELECT 3, 0, :b, 0")
        browser.type("[name=':b']", f"7{ENTER}")
        assert (browser.value("[name=':a']"), browser.run(plotted)) == ("5", [-1, -2, 7])


def test_a_diff_takes_a_name_from_the_launchs_own_run_and_keeps_a_wrong_one(builds, browser):
    for name in "own", "newest":
        builds.add(name, [launch("naive", 2), launch("tiled", 1)])
    naive, tiled = (
        builds.cli.one("SELECT min(action_id) FROM actions WHERE name = ?", it) for it in ("naive", "tiled")
    )
    with serving(builds.cli) as served:
        browser.open(served.view("launch", id=tiled))
        assert browser.run('return all("datalist option").map((it) => [it.value, it.text]);') == [
            [str(naive), "naive"]
        ]
        browser.type("[name=against]", f"naiv{ENTER}")
        assert browser.value("[name=baseline]") == "naiv" and "naive" in browser.texts(".failure")[0]
        browser.type("[name=baseline]", f"e{ENTER}")
        assert browser.texts(".fact .muted")[0] == f"Baseline: launch {naive} of own"


def test_the_form_stays_when_the_server_is_down(builds, browser):
    builds.add("first", [launch()])
    with serving(builds.cli) as served:
        browser.open(served.view("findings"))
        browser.run("")
    browser.type("[name=kernel]", f"gemm{ENTER}")
    assert "does not answer" in browser.texts(".failure")[0]
    assert browser.value("[name=kernel]") == "gemm"


def workers_of(cli):
    commands = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            commands.append(path.read_bytes())
    return [it for it in commands if b"--query-worker" in it and bytes(cli.db) in it]


def test_a_query_is_stopped_by_its_button_and_by_the_next_one(builds, browser):
    builds.add("first", [launch()])
    with serving(builds.cli, "--query-seconds", 600) as served:
        browser.open(served.view("sql"))
        browser.type(".editor", ENDLESS)
        with browser.holding():
            for _ in range(10):
                browser.click("button", "Run")
            wait_for(lambda: browser.run('return !one("#progress").hidden;'))
            assert browser.texts("#doing")[0].startswith("Running the query")
            wait_for(lambda: len(workers_of(builds.cli)) == 1)
            browser.click("#stop")
        assert browser.texts(".failure") == ["Stopped."]
        wait_for(lambda: workers_of(builds.cli) == [])
        assert browser.value(".editor") == ENDLESS


def test_a_longer_list_and_a_half_typed_name_outlast_a_visit_elsewhere(builds, browser):
    builds.add("first", [launch(f"k{number:02}", 100 - number) for number in range(70)])
    with serving(builds.cli) as served:
        browser.open(served.view("kernels"))
        browser.click("button.more")
        browser.click(".name a", "k69")
        browser.click("a", "details")
        browser.type("[name=against]", "k0")
        browser.click(".tabs a", "Metrics")
        assert browser.value("[name=against]") == "k0"
        for _ in range(3):
            browser.back()
        assert len(browser.rows("#kernels tbody tr")) == 70


def test_the_history_of_a_launch_has_its_run_whatever_its_branch(builds, browser):
    builds.add("on-main", [launch()], "--branch", "main")
    builds.add("on-side", [launch()], "--branch", "side")
    with serving(builds.cli) as served:
        browser.open(served.view("run", name="on-side"))
        browser.click(".entry .name a")
        assert browser.texts("#points .name") == ["on-side", "on-main"]
