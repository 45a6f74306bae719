"""The manual's examples run, its links lead somewhere, and its generated pages are whole and current."""

import re
import shutil
import subprocess
import sys

import pytest
from doc_examples import check_commands
from harness import ROOT, Profdb, outside_environment
from view_digests import public_columns

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, demo, tmp_path):
    cli = Profdb(shutil.copytree(demo.folder, tmp_path / "demo"))
    check_commands(page, cli.folder)
    for block in blocks(page, "sql"):
        cli("query", input=block)
    for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["commands.md", "schema.md"])
def test_generated_pages_are_current(cli, page):
    if page == "commands.md" and "Subcommands:" not in cli("--help").stdout:
        pytest.skip("this version of CLI11 lays the help out differently from the manual")
    subprocess.run([sys.executable, ROOT / "scripts/generate-docs", "--check", page], check=True)


def test_every_command_has_an_example(cli):
    pages = blocks(ROOT / "docs/commands.md", "text")
    assert len(pages) == len(cli.commands())
    for text in pages:
        assert re.search(r"Examples?:\n  .*profdb ", text), text


def test_every_column_of_every_view_is_documented(demo):
    sections = dict(
        re.findall(r"^## (\w+)\n(.*?)(?=^## )", (ROOT / "docs/schema.md").read_text(), re.M | re.S)
    )
    for view, columns in public_columns(demo).items():
        documented = re.findall(r"^\| `(\w+)`", sections[view], re.MULTILINE)
        assert documented == columns, view


def test_the_views_work_in_the_sqlite3_shell(demo):
    script = "".join(f"SELECT * FROM {view} LIMIT 1;" for view in public_columns(demo))
    assert b"build-01" in subprocess.check_output(["sqlite3", "-safe", "-bail", demo.db, script])


def test_the_views_work_in_datasette(demo):
    if not shutil.which("datasette"):
        pytest.skip("datasette is not on PATH")
    page = "/profdb.json?_shape=arrayfirst&sql=SELECT+count(*)+FROM+metric_instances+WHERE+action_id=1"
    count = demo.one("SELECT count(*) FROM metric_instances WHERE action_id = 1")
    command = ["datasette", demo.db, "--get", page]
    assert subprocess.check_output(command, text=True, env=outside_environment()).strip() == f"[{count}]"
