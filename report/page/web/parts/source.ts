// Source lines and instructions, each with its share of a launch's samples.

import type { Explanation, Sass, Source, SourceLine } from "../documents";
import { bar, type Content, each, el, notes, showSome } from "../lib/elements";
import { dotted, hexOffset, number, percent, quantity, words } from "../lib/format";
import { lineLink } from "../lib/links";

type Gain = Explanation["lines"][number];
interface Place {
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
      el("td.line", String(line.line)),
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
  const shares = source.isSampled ? "share of samples, and leading stall" : "share of instructions";
  const files = source.files.map(({ file, lines }) => {
    const rows = lines.map((it, index) => {
      const isHere = (place?: Place) => place?.file === file && place.line === it.line;
      const isAfterGap = index > 0 && it.text != null && it.line > lines[index - 1].line + 1;
      return [isAfterGap && gapRow(4), sourceRows(it, hottest, isHere(target), gains.find(isHere))];
    });
    return el(
      "div.card",
      el("div.row", el("span.name", file), el("span.muted.last", shares)),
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
  const head = each("tr", titles, (title) => el(title === "Instruction" ? "th.text" : "th.number", title));
  const table = el("table.source", el("thead", head), body);
  return [notes(...remarks), instructions.length > 0 && el("div.card.scroll", table), more];
}
