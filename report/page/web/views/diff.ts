// Two launches side by side, as `profdb diff` has them.

import type { AlignedLine, CodeLine, Diff, Maybe, Pair, Parameters } from "../documents";

import { allOrFewer, searchBox, tabs, textField, withFilters } from "../lib/controls";
import { canLoad, isReport, load } from "../lib/data";
import { type Content, each, el, fact, muted, notes, section, showSome } from "../lib/elements";
import {
  changeBetween,
  dotted,
  duration,
  hexOffset,
  launchShape,
  number,
  percent,
  quantity,
  sentence,
  words,
} from "../lib/format";
import { changeLink, nameLink, toLaunch } from "../lib/links";
import { matches, shortener } from "../lib/names";
import type { Screen } from "../lib/router";
import { type Column, main, numeric, table, textual } from "../lib/table";
import { banner } from "../parts/banner";
import { account } from "../parts/explanation";
import { rooflineSection } from "../parts/roofline";
import { gapRow, hottestOf, sassText, shareCell } from "../parts/source";

/** A diff gives no verdict, since two launches do not tell how much noise there is. */
function heading({ baseline, candidate, summary, notes: remarks }: Diff) {
  const short = shortener([baseline.label, candidate.label], 50);
  const side = (name: string, it: Diff["baseline"]) =>
    fact(
      `${name}: launch ${it.action_id} of ${it.run}`,
      nameLink(toLaunch(it.action_id), short(it.label), it.signature),
      dotted(it.device, launchShape(it)),
    );
  const times = [baseline, candidate].map((it) => duration(it.duration_ns) || "not timed").join(" → ");
  const swapped = { baseline: candidate.action_id, candidate: baseline.action_id };
  return banner(
    "neutral",
    times,
    [el("div", sentence(summary)), !isReport && changeLink(swapped, "Swap sides")],
    [side("Baseline", baseline), side("Candidate", candidate)],
    remarks,
  );
}

/** A small table of two amounts for each name, with a remark on what they are. */
function pairsSection<Row extends Pair<Maybe<number>>>(
  title: string,
  remark: string,
  rows: Row[],
  name: Column<Row>,
  text: (value: number) => string,
): Content {
  const id = title.toLowerCase();
  const columns = [
    name,
    numeric<Row>("Baseline", (it) => it.baseline, text),
    numeric<Row>("Candidate", (it) => it.candidate, text),
  ];
  const shown = table(columns, rows, { sortName: id, scrolls: true, step: 12 });
  return rows.length > 0 && section(id, title, muted(remark), shown);
}

function metricsSection({ metrics }: Diff) {
  type Metric = Diff["metrics"][number];
  const label = (it: Metric) => el("span", { title: it.name }, it.label);
  const columns: Column<Metric>[] = [
    main("Metric", (it) => it.label, label),
    { ...textual("Section", (it) => it.section), cell: (it) => muted(it.section), isMinor: true },
    { title: "Baseline", cell: (it) => quantity(it.baseline, it.unit) },
    { title: "Candidate", cell: (it) => quantity(it.candidate, it.unit) },
    {
      title: "Change",
      key: (it) => it.change,
      cell: ({ baseline, candidate }) =>
        typeof baseline === "number" && typeof candidate === "number" && changeBetween(baseline, candidate),
    },
  ];
  const shown = el("div");
  const search = searchBox("Search names and labels", shown, (text) => {
    const found = metrics.filter((it) => matches(dotted(it.section, it.label, it.name), text));
    const whenEmpty = text
      ? `None of these metrics has “${text}” in its name or label.`
      : "No metric differs.";
    return table(columns, found, { step: 50, whenEmpty });
  });
  return section("metrics", "Metrics", search, shown);
}

/** Two GPUs have other roofs, so each then has its own plot. */
function rooflineOf({ baseline, candidate, baselineRoofline, roofline }: Diff): Content {
  if (!roofline?.points.length && !baselineRoofline?.points.length) return null;
  const isOnePlot = baseline.device === candidate.device && roofline?.points.length;
  const sides = [
    { ...candidate, roofline },
    { ...baseline, roofline: baselineRoofline },
  ];
  return rooflineSection(isOnePlot ? [{ ...sides[0], baselineRoofline }] : sides, "");
}

function summaryTab(diff: Diff): Content {
  const { explanation, stalls, opcodes } = diff;
  const why = account(explanation, diff.candidate.action_id);
  const reason = main("Reason", (it: Diff["stalls"][number]) => words(it.reason));
  const opcode = main("Opcode", (it: Diff["opcodes"][number]) => it.opcode);
  return [
    why.textContent && el("div.card.opening", why),
    rooflineOf(diff),
    metricsSection(diff),
    el(
      "div.halves",
      pairsSection("Stalls", "Shares of the time that warps were stalled", stalls, reason, percent),
      pairsSection("Opcodes", "Executions, once for a warp", opcodes, opcode, number),
    ),
  ];
}

function follows(line: Maybe<CodeLine>, previous?: Maybe<CodeLine>): boolean {
  const INSTRUCTION_BYTES = 16;
  if (!line || !previous) return true;
  if (line.offset != null) return line.offset - (previous.offset ?? 0) <= INSTRUCTION_BYTES;
  return line.line === (previous.line ?? 0) + 1;
}

function alignedCode(lines: AlignedLine[], isSass: boolean): Content {
  const hottest = hottestOf(
    lines.flatMap(({ baseline, candidate }) => [baseline ?? [], candidate ?? []].flat()),
  );
  const cells = (line: Maybe<CodeLine>, side: string) => [
    shareCell(line?.percent ?? 0, hottest),
    el("td.line", line && (line.offset == null ? String(line.line) : hexOffset(line.offset))),
    el(`td.code.${line ? side : ""}`, line && (isSass ? sassText(line) : line.text)),
  ];
  const fileOf = (line?: AlignedLine) => (isSass ? null : (line?.candidate ?? line?.baseline)?.file);
  const body = el("tbody");
  const more = showSome(body, [...lines.entries()], 1000, ([index, line]) => {
    const previous: AlignedLine | undefined = lines[index - 1];
    const isNext = follows(line.baseline, previous?.baseline) && follows(line.candidate, previous?.candidate);
    const beginsFile = !isSass && (index === 0 || (!isNext && fileOf(line) !== fileOf(previous)));
    return [
      beginsFile ? el("tr.file", el("td", { colSpan: 6 }, fileOf(line))) : !isNext && gapRow(6),
      el(`tr.${line.status}`, cells(line.baseline, "old"), cells(line.candidate, "new")),
    ];
  });
  const head = each("tr", ["Baseline", "Candidate"], (title) => el("th.text", { colSpan: 3 }, title));
  return [el("div.card.scroll", el("table.source.aligned", el("thead", head), body)), more];
}

async function draw({ baseline, candidate, tab, all }: Parameters) {
  const diff = await load("diff", { baseline, candidate, code: tab, all });
  const choices = Object.entries({ "": "Summary", source: "Source", sass: "SASS" }).filter(([code]) =>
    canLoad("diff", { baseline, candidate, code }),
  );
  const lines = diff.source ?? diff.sass;
  const code = lines?.length
    ? alignedCode(lines, tab === "sass")
    : notes("There is nothing to set side by side; any note above says why.");
  return {
    title: `Diff of ${diff.baseline.action_id} and ${diff.candidate.action_id}`,
    body: [
      heading(diff),
      tabs(choices, !isReport && allOrFewer(tab ? "Every line" : "Every metric", "What differs")),
      tab ? code : summaryTab(diff),
    ],
  };
}

export function diffView(): Screen {
  const sides = [
    textField("Baseline", "baseline", "a kernel, RUN:KERNEL or a launch's id"),
    textField("Candidate", "candidate", "likewise"),
  ];
  return { frame: isReport ? undefined : withFilters(sides), draw };
}
