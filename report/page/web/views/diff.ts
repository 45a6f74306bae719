// Two launches side by side, as `profdb diff` has them.

import type { AlignedLine, CodeLine, Diff, Maybe, Pair, Parameters } from "../documents";
import { hereWith } from "../lib/address";
import { allOrFewer, searchBox, tabs } from "../lib/controls";
import { canLoad, isReport, load } from "../lib/data";
import { type Content, el, fact, fill, muted, notes, section, showSome } from "../lib/elements";
import {
  changeBetween,
  dotted,
  duration,
  hexOffset,
  number,
  percent,
  quantity,
  sentence,
  words,
} from "../lib/format";
import { actions, link, toLaunch } from "../lib/links";
import { matches, shortener } from "../lib/names";
import { type Column, numeric, table, textual } from "../lib/table";
import { banner } from "../parts/banner";
import { account, caveatsOf, changedFindings, movedLines, whatMoved, workDone } from "../parts/explanation";
import { gapRow, hottestOf, shareCell } from "../parts/source";

/** A diff gives no verdict, since two launches do not tell how much noise there is. */
function heading({ baseline, candidate, summary, notes: remarks }: Diff) {
  const short = shortener([baseline.label, candidate.label], 50);
  const side = (name: string, it: Diff["baseline"]) =>
    fact(
      `${name}: launch ${it.action_id} of ${it.run}`,
      el("span.name", { title: it.signature }, link(toLaunch(it.action_id), short(it.label))),
      dotted(it.device, it.grid && `grid ${it.grid}`, it.block && `block ${it.block}`),
    );
  const times = [baseline, candidate].map((it) => duration(it.duration_ns) || "not timed").join(" → ");
  const swapped = { baseline: candidate.action_id, candidate: baseline.action_id };
  return banner(
    "neutral",
    times,
    [el("div", sentence(summary)), actions([!isReport && hereWith(swapped), "Swap sides"])],
    [side("Baseline", baseline), side("Candidate", candidate)],
    remarks,
  );
}

function sideColumns(text: (value: number) => string): Column<Pair<Maybe<number>>>[] {
  return [numeric("Baseline", (it) => it.baseline, text), numeric("Candidate", (it) => it.candidate, text)];
}

function metricsSection({ metrics }: Diff) {
  type Metric = Diff["metrics"][number];
  const columns: Column<Metric>[] = [
    {
      title: "Metric",
      style: "main",
      key: (it) => it.label,
      cell: (it) => el("span", { title: it.name }, it.label),
    },
    {
      title: "Section",
      style: "text",
      isMinor: true,
      key: (it) => it.section,
      cell: (it) => muted(it.section),
    },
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
  const search = searchBox("Search names and labels", (text) => {
    const found = metrics.filter((it) => matches(dotted(it.section, it.label, it.name), text));
    fill(
      shown,
      table(columns, found, {
        step: 50,
        whenEmpty: text ? `None of these metrics has “${text}” in its name or label.` : "No metric differs.",
      }),
    );
  });
  return section("metrics", "Metrics", search, shown);
}

function summaryTab(diff: Diff): Content {
  const { explanation, stalls, opcodes } = diff;
  const why = account(
    caveatsOf(explanation),
    whatMoved(explanation),
    [movedLines(explanation, diff.candidate.action_id), workDone(explanation)],
    changedFindings(explanation),
  );
  return [
    why.textContent && el("div.card.opening", why),
    metricsSection(diff),
    el(
      "div.halves",
      stalls.length > 0 &&
        section(
          "stalls",
          "Stalls",
          muted("Shares of the time that warps were stalled"),
          table<Diff["stalls"][number]>(
            [textual("Reason", (it) => words(it.reason), "main"), ...sideColumns(percent)],
            stalls,
            { sortName: "stalls", scrolls: true, step: 12 },
          ),
        ),
      opcodes.length > 0 &&
        section(
          "opcodes",
          "Opcodes",
          muted("Executions, once for a warp"),
          table<Diff["opcodes"][number]>(
            [textual("Opcode", (it) => it.opcode, "main"), ...sideColumns(number)],
            opcodes,
            { sortName: "opcodes", scrolls: true, step: 12 },
          ),
        ),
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
    el(`td.code.${line ? side : ""}`, isSass ? line?.sass : line?.text),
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
  const head = el(
    "thead",
    el(
      "tr",
      ["Baseline", "Candidate"].map((title) => el("th.text", { colSpan: 3 }, title)),
    ),
  );
  return [el("div.card.scroll", el("table.source.aligned", head, body)), more];
}

export async function diffView({ baseline, candidate, tab, all }: Parameters) {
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
    content: el(
      "section",
      { id: "diff" },
      heading(diff),
      tabs(choices, !isReport && allOrFewer(tab ? "Every line" : "Every metric", "What differs")),
      tab ? code : summaryTab(diff),
    ),
  };
}
