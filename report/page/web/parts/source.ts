// Source lines and instructions, each with its share of a launch's samples.

import type { Explanation, Sass, Source, SourceLine } from "../documents";
import { bar, type Content, el, notes, showSome } from "../lib/elements";
import { dotted, hexOffset, number, percent, quantity, words } from "../lib/format";
import { lineLink } from "../lib/links";

type Gain = Explanation["lines"][number];
export interface Place {
  file: string;
  line: number;
}

export function gainInSamples(line: Gain): string {
  return `${number(line.baseline_samples)} → ${number(line.candidate_samples)} samples`;
}

export function hottestOf(lines: { percent: number }[]): number {
  return lines.reduce((most, line) => Math.max(most, line.percent), 0);
}

export function shareCell(share: number, hottest: number) {
  return el("td.share", bar(share / hottest, "heat"), share > 0 && el("span", percent(share / 100)));
}

export function gapRow(colSpan: number) {
  return el("tr.gap", el("td", { colSpan }));
}

function stallOf(line: { percent: number; stall: string | null }) {
  return line.percent >= 1 && words(line.stall ?? "");
}

function sourceRows(line: SourceLine, hottest: number, isTarget: boolean, gain?: Gain): Content {
  const trend = gain && (gain.candidate_samples > gain.baseline_samples ? "gained" : "lost");
  return [
    el(
      `tr.${trend ?? ""}.${isTarget ? "target" : ""}`,
      shareCell(line.percent, hottest),
      el("td.line", String(line.number)),
      el("td.code", line.text),
      el("td.remark", dotted(gain && gainInSamples(gain), stallOf(line))),
    ),
    line.notes.map((note) =>
      el("tr.note", el("td", { colSpan: 2 }), el("td", { colSpan: 2 }, el("div", note))),
    ),
  ];
}

export function annotatedSource(source: Source, gains: Gain[] = [], target?: Place): Content {
  const hottest = hottestOf(source.files.flatMap(({ lines }) => lines));
  const files = source.files.map(({ file, isSampled, lines }) => {
    const isHere = (place: Place | undefined, line: SourceLine) =>
      place?.file === file && place.line === line.number;
    const rows = lines.map((line, index) => [
      index > 0 && line.text != null && line.number > lines[index - 1].number + 1 && gapRow(4),
      sourceRows(
        line,
        hottest,
        isHere(target, line),
        gains.find((gain) => isHere(gain, line)),
      ),
    ]);
    return el(
      "div.card",
      el(
        "div.row",
        el("span.name", file),
        el("span.muted.last", isSampled ? "share of samples, and leading stall" : "share of instructions"),
      ),
      el("div.scroll", el("table.source", rows)),
    );
  });
  return [notes(...source.notes), files];
}

export function annotatedSass(launch: number, { instructions, notes: remarks }: Sass): Content {
  const hottest = hottestOf(instructions);
  const body = el("tbody");
  const more = showSome(body, instructions, 2000, (it) =>
    el(
      "tr",
      shareCell(it.percent, hottest),
      el("td.line", hexOffset(it.offset ?? 0)),
      el("td.code", it.sass),
      el("td.remark", stallOf(it)),
      el("td.remark", quantity(it.executed)),
      el("td.remark", it.file && lineLink(launch, it.file, it.line ?? 0)),
    ),
  );
  const titles = ["Share", "Offset", "Instruction", "Stall", "Executed", "Line"];
  const head = el(
    "thead",
    el(
      "tr",
      titles.map((title) => el(title === "Instruction" ? "th.text" : "th.number", title)),
    ),
  );
  return [
    notes(...remarks),
    instructions.length > 0 && el("div.card.scroll", el("table.source", head, body)),
    more,
  ];
}
