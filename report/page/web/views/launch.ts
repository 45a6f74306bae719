// One launch: what limits it, its findings and roofline, its metrics, its source and its SASS.

import type { Launch, Metrics, Parameters, Sass } from "../documents";
import { addressOf, go, here, remember } from "../lib/address";
import { allOrFewer, inputOf, searchBox, tabs, textField, valuesOf } from "../lib/controls";
import { canLoad, isReport, load } from "../lib/data";
import { bar, type Content, el, fact, failure, muted, notes, section } from "../lib/elements";
import { dotted, duration, launchShape, percent, quantity, runDetails, sentence } from "../lib/format";
import { actions, link, toDiff, toKernel, toRun, toSteps } from "../lib/links";
import { matches, shortened } from "../lib/names";
import type { Drawn, Screen } from "../lib/router";
import { banner, signatureOf } from "../parts/banner";
import { findingsSection } from "../parts/findings";
import { rooflineSection } from "../parts/roofline";
import { annotatedSass, annotatedSource } from "../parts/source";

const SIBLINGS = `SELECT action_id, duration_ns, grid_x, grid_y, grid_z, block_x, block_y, block_z FROM actions
WHERE (run_id, kernel_id) = (SELECT run_id, kernel_id FROM actions WHERE action_id = :launch)
ORDER BY duration_ns DESC`;

function diffForm() {
  const field = textField("Another launch", "against", "a kernel, RUN:KERNEL or a launch's id");
  inputOf(field).required = true;
  const form = el("form.filters.against", field, el("button", "Diff against it"));
  form.oninput = () => remember(valuesOf(form));
  form.onsubmit = (event) => {
    event.preventDefault();
    go(addressOf("diff", { baseline: inputOf(field).value, candidate: here().parameters.id }));
  };
  return form;
}

function heading(launch: Launch): Content {
  const { action_id: action, run, previous } = launch;
  return [
    banner(
      "neutral",
      el("span.name", shortened(launch.label, 120)),
      dotted(`${launch.workload === "kernel" ? "Launch" : sentence(launch.workload)} ${action}`, launch.nvtx),
      [
        fact("Duration", duration(launch.duration_ns) || "Not timed", launch.bottleneck?.title),
        fact("Run", link(toRun(run.name), run.name), runDetails(run)),
        fact("GPU", launch.device || "Unknown", launchShape(launch)),
      ],
      [
        ...(launch.debug_build
          ? ["this is a debug build (`nvcc -G`), so its time says little about the optimized code"]
          : []),
        ...run.problems,
      ],
    ),
    launch.signature !== launch.label && signatureOf(launch.signature),
    el(
      "div.row.toolbar",
      actions(
        [toKernel(action), "History"],
        [launch.workload === "kernel" && launch.duration_ns != null && toSteps(action), "Tuning steps"],
        [!isReport && addressOf("sql", { sql: SIBLINGS, ":launch": action }), "Its launches in this run"],
        [toDiff(previous?.action, action), `Diff against ${previous?.run}`],
      ),
    ),
  ];
}

function summary(launch: Launch): Content {
  const { bottleneck, previous } = launch;
  const earlier = previous?.device === (launch.device ?? "") && {
    baselineRoofline: previous.roofline,
    earlier: previous.run,
  };
  const loads = launch.loads
    .filter(({ share }) => share >= 0.005)
    .map(({ unit, share }) =>
      el(
        "tr",
        el("td", sentence(unit)),
        el("td.number", percent(share, 0)),
        el("td.track", el("div", bar(share))),
      ),
    );
  return [
    loads.length > 0 &&
      section(
        "bottleneck",
        bottleneck?.title ?? "Busy units",
        muted(bottleneck?.sentence ?? "Shares of their peaks"),
        el("div.card", el("table.loads", loads)),
      ),
    findingsSection(launch.findings, { isOfOneLaunch: true }),
    rooflineSection([{ ...launch, ...earlier }], launch.whyNoRoofline),
  ];
}

function metricCards(id: string, { sections }: Metrics, search: string): Content {
  const cards = sections.flatMap(({ title, metrics }) => {
    const rows = metrics
      .filter(([label, name]) => matches(dotted(title, label, name), search))
      .map(([label, name, value, unit]) => {
        const isNumber = typeof value === "number";
        const named = el(
          "td",
          { title: name },
          link(isNumber && toKernel(Number(id), { metric: name }), label),
        );
        return el("tr", named, el(isNumber ? "td.number" : "td.value", quantity(value, unit)));
      });
    return rows.length > 0 ? el("div.card", el("h3", title), el("table.pairs", rows)) : [];
  });
  if (cards.length > 0) return cards;
  return notes(
    search ? `None of these metrics has “${search}” in its name or label.` : "The launch has no metrics.",
  );
}

async function metricsTab({ id, all }: Parameters): Promise<Content> {
  const metrics = await load("metrics", { id, all });
  const shown = el("div.columns");
  const search = searchBox("Search names and labels", shown, (text) => metricCards(id, metrics, text));
  return [el("div.heading", !isReport && muted("A metric leads to its history."), search), shown];
}

async function sourceTab({ id, all, file, line }: Parameters): Promise<Content> {
  const target = { file, line: Number(line) };
  let source = await load("source", { id, all });
  const hasTarget = source.files.some(
    (it) => it.file === file && it.lines.some((shown) => shown.line === target.line),
  );
  if (file && !hasTarget && !all && !isReport) source = await load("source", { id, all: 1 });
  return annotatedSource(Number(id), source, [], target);
}

/** Disassembling takes seconds, and a jump within the listing must not. */
let lastSass: { id: string; sass: Sass } | undefined;

async function sassTab({ id, file, line, offset }: Parameters): Promise<Content> {
  if (lastSass?.id !== id) lastSass = { id, sass: await load("sass", { id }) };
  return annotatedSass(Number(id), lastSass.sass, file ? { file, line: Number(line) } : undefined, offset);
}

async function draw(parameters: Parameters): Promise<Drawn> {
  const { id, tab } = parameters;
  const launch = await load("launch", { id, neighbours: !isReport && 1 });
  const choices = Object.entries({ metrics: "Metrics", source: "Source", sass: "SASS" }).filter(([name]) =>
    canLoad(name as "metrics" | "source" | "sass", { id }),
  );
  const extent = !isReport && [
    tab === "metrics" && allOrFewer("All metrics", "Each section's summary"),
    tab === "source" && allOrFewer("Whole files", "Hottest lines"),
  ];
  const drawers: Record<string, () => Promise<Content>> = {
    metrics: () => metricsTab(parameters),
    source: () => sourceTab(parameters),
    sass: () => sassTab(parameters),
  };
  const body = Object.hasOwn(drawers, tab) ? await drawers[tab]().catch(failure) : summary(launch);
  return {
    title: `${shortened(launch.name, 60)}, launch ${id}`,
    head: heading(launch),
    body: [tabs([["", "Summary"], ...choices], extent), body],
    choices: {
      against: launch.neighbours.map(({ action, label }) => [String(action), shortened(label, 100)]),
    },
  };
}

export function launchView(): Screen {
  lastSass = undefined;
  return { frame: (head, body) => [head, !isReport && diffForm(), body], draw };
}
