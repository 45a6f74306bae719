"""Writes rule files, and small histories to apply them to."""

import textwrap

from synthetic import Launch, write_report

_TEMPLATE = """\
import NvRules
{top}

def get_identifier():
    return "{name}"

def get_parent_rules_identifiers():
    return {parents!r}

def apply(handle):
    ctx = NvRules.get_context(handle)
    action = ctx.range_by_idx(0).action_by_idx(0)
    fe = ctx.frontend()
    with open({log!r}, "a") as log:
        print("{name}", action.id(), file=log)
{body}
"""


class RuleFolder:
    """A folder of rules, which note each time that they are applied."""

    def __init__(self, cli, name="rules"):
        self.cli = cli
        self.path = cli.folder / name
        self.path.mkdir()
        self._log = cli.folder / f"{name}.log"

    def write(self, name, body="pass", top="", parents=()):
        body = textwrap.indent(textwrap.dedent(body), "    ")
        text = _TEMPLATE.format(
            name=name, body=body, top=textwrap.dedent(top), parents=list(parents), log=str(self._log)
        )
        return self.file(f"{name}.py", text)

    def file(self, name, text):
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def run(self, *args, **options):
        return self.cli("rules", "run", "--rules", self.path, *args, **options)

    def calls(self):
        """Of the form "Rule action_id", since this was last asked."""
        calls = self._log.read_text().splitlines() if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return calls

    def applied(self, *args):
        """Runs the rules, and returns the names of those that were applied, in order."""
        self.calls()
        self.run(*args)
        return [call.split()[0] for call in self.calls()]

    def messages(self, rule):
        return self.cli.column(
            "SELECT message FROM findings WHERE rule = ? ORDER BY action_id, finding_id", rule
        )

    def outcomes(self, rule):
        return self.cli.sql("SELECT status, reason FROM rule_results WHERE rule = ? ORDER BY action_id", rule)


def add_run(cli, name, *launches, day=None, args=()):
    """Runs are a day apart, in the order in which they are added."""
    day = day or len(list(cli.folder.glob("*.ncu-rep"))) + 1
    path = write_report(cli.folder / f"{name}.ncu-rep", launches or [Launch(duration_ns=1e6)], comments=name)
    cli("ingest", path, "--run", name, "--time", f"2026-01-{day:02}", *args)
