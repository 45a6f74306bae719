// The runs, newest first. Any two become a comparison.

import type { RunList } from "../documents";
import { addressOf, go, here, remember } from "../lib/address";
import { filters, select, textField } from "../lib/controls";
import { load } from "../lib/data";
import { badge, el, heading, muted } from "../lib/elements";
import { duration, number, readableTime, shortCommit } from "../lib/format";
import { changeLink, link, nameLink, toRun, toTimeline } from "../lib/links";
import { shortened, shortener } from "../lib/names";
import type { Screen } from "../lib/router";
import { type Column, ifKnown, table } from "../lib/table";

type Listed = RunList["runs"][number];
type SideName = "baseline" | "candidate";

/** The sides are kept in the address, so a choice outlasts filters and pages. They can be typed too. */
function sidesForm() {
  const hint = "run, branch, commit or tag";
  const form = el(
    "form.card.filters.sides",
    textField("Baseline", "baseline", hint),
    textField("Candidate", "candidate", hint),
    el("button.primary", "Compare"),
  );
  const field = (side: SideName) => form.elements.namedItem(side) as HTMLInputElement;
  const sides = () => ({ baseline: field("baseline").value, candidate: field("candidate").value });
  field("baseline").required = field("candidate").required = true;
  form.oninput = () => {
    remember(sides());
    for (const pick of document.querySelectorAll<HTMLInputElement>(".pick input"))
      pick.checked = here().parameters[pick.name.replace("pick-", "")] === `run:${pick.value}`;
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    go(addressOf("compare", sides()));
  };

  const pick = (name: string, side: SideName) =>
    el(
      "label.pick",
      el("input", {
        type: "radio",
        name: `pick-${side}`,
        value: name,
        checked: here().parameters[side] === `run:${name}`,
        onchange() {
          field(side).value = `run:${name}`;
          remember(sides());
        },
      }),
      side,
    );
  const column: Column<Listed> = {
    title: "Compare as",
    style: "text",
    cell: ({ name }) => [pick(name, "baseline"), pick(name, "candidate")],
  };
  return { form, column };
}

function runColumns(runs: Listed[]): Column<Listed>[] {
  const short = shortener(runs, 60, (it) => it.name);
  return [
    {
      title: "Run",
      style: "main",
      cell: ({ name, tags, isTrace, problems, note }) => [
        nameLink(toRun(name), short(name), name),
        isTrace && link(toTimeline(name), badge("time breakdown", "added")),
        problems.length > 0 && Object.assign(badge("incomplete", "warning"), { title: problems.join("\n") }),
        tags.map((tag) => badge(tag, "tag")),
        note && el("div.muted.clipped", { title: note }, note),
      ],
    },
    { title: "Time (UTC)", style: "text", cell: ({ time }) => readableTime(time) },
    ...ifKnown(runs, (run) => run.branch || run.commit, {
      title: "Branch and commit",
      style: "text",
      cell: (run) => [
        run.branch && el("div", shortened(run.branch, 30)),
        run.commit && el("code.muted", shortCommit(run)),
      ],
    }),
    { title: "GPU", style: "text", cell: ({ devices }) => devices.map((device) => el("div.gpu", device)) },
    { title: "Launches", isMinor: true, cell: ({ launches }) => number(launches) },
    { title: "Total time", cell: ({ totalNs }) => duration(totalNs) },
  ];
}

export function runsView(): Screen {
  const sides = sidesForm();
  return {
    frame: (_, body) => [
      heading("Runs", muted("Newest first. Open one, or pick two to compare.")),
      filters(
        select("Branch", "branch", [["", "Any"]]),
        textField("Tag", "tag", "KEY=VALUE"),
        select("GPU", "gpu", [["", "Any"]]),
        textField("Name or commit", "search", "any part"),
      ),
      Object.assign(body, { id: "runs" }),
      sides.form,
    ],
    async draw({ branch, tag, gpu, search, from }) {
      const { runs, older, newer, choices } = await load("runs", { branch, tag, gpu, search, from });
      const everything = { branch: null, tag: null, gpu: null, search: null, from: null };
      const whenEmpty =
        branch || tag || gpu || search
          ? ["No run passes these filters. ", changeLink(everything, "Show all runs")]
          : "There are no runs here yet. “profdb ingest” adds some, and they then appear by themselves.";
      const pages = [
        newer != null && changeLink({ from: newer }, "← Newer"),
        older != null && changeLink({ from: older }, "Older →"),
      ];
      const list = table([...runColumns(runs), sides.column], runs, { step: runs.length, whenEmpty });
      return { title: "Runs", body: [list, el("p.pages", el("span.actions", pages))], choices };
    },
  };
}
