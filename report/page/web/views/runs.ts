// The runs, newest first. Any two become a comparison.

import type { Parameters, RunList } from "../documents";
import { addressOf, go, here, hereWith, remember } from "../lib/address";
import { filters, select, textField } from "../lib/controls";
import { load } from "../lib/data";
import { badge, el, muted, section } from "../lib/elements";
import { duration, number, readableTime, shortCommit } from "../lib/format";
import { actions, link, nameLink, toRun, toTimeline } from "../lib/links";
import { shortened, shortener } from "../lib/names";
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
  form.oninput = () => remember(sides());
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
      cell: ({ name, tags, isTrace }) => [
        nameLink(toRun(name), short(name), name),
        isTrace && link(toTimeline(name), badge("time breakdown", "added")),
        tags.map((tag) => badge(tag, "tag")),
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

export async function runsView({ branch, tag, gpu, search, page }: Parameters) {
  const { runs, hasOlder, choices } = await load("runs", { branch, tag, gpu, search, page });
  const sides = sidesForm();
  const position = Number(page ?? 0);
  const whenEmpty =
    branch || tag || gpu || search
      ? [
          "No run passes these filters. ",
          link(hereWith({ branch: null, tag: null, gpu: null, search: null, page: null }), "Show all runs"),
        ]
      : "There are no runs here yet. “profdb ingest” adds some, and they then appear by themselves.";
  return {
    title: "Runs",
    content: section(
      "runs",
      "Runs",
      muted("Newest first. Open one, or pick two to compare."),
      filters(
        select("Branch", "branch", [["", "Any"], ...choices.branch]),
        textField("Tag", "tag", "KEY=VALUE", choices.tag),
        select("GPU", "gpu", [["", "Any"], ...choices.gpu]),
        textField("Name or commit", "search", "any part"),
      ),
      table([...runColumns(runs), sides.column], runs, { step: runs.length, whenEmpty }),
      el(
        "p.pages",
        actions(
          [position > 0 && hereWith({ page: position - 1 || null }), "← Newer"],
          [hasOlder && hereWith({ page: position + 1 }), "Older →"],
        ),
      ),
      sides.form,
    ),
  };
}
