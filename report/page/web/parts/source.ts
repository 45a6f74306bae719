// Source lines and instructions, each with its share of a launch's samples.

import type { CodeLine, Explanation, Sass, Source, SourceLine } from "../documents";
import { canLoad } from "../lib/data";
import { bar, type Content, each, el, muted, notes, showSome } from "../lib/elements";
import { dotted, fileAndLine, hexOffset, number, percent, quantity, words } from "../lib/format";
import { changeLink, lineLink, link, toLaunch } from "../lib/links";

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

function sourceRows(
  line: SourceLine,
  lineNumber: Content,
  hottest: number,
  isTarget: boolean,
  gain?: Gain,
): Content {
  const trend = gain && (gain.candidate_samples > gain.baseline_samples ? "gained" : "lost");
  return [
    el(
      `tr.${trend ?? ""}.${isTarget ? "target" : ""}`,
      shareCell(line.percent, hottest),
      el("td.line", lineNumber),
      el("td.code", line.text),
      el("td.remark", dotted(gain && gainInSamples(gain), stallOf(line))),
    ),
    line.notes.map((note) =>
      el("tr.note", el("td", { colSpan: 2 }), el("td", { colSpan: 2 }, el("div", note))),
    ),
  ];
}

/** The number of a line that has a share leads to its instructions. */
export function annotatedSource(launch: number, source: Source, gains: Gain[] = [], target?: Place): Content {
  const hottest = hottestOf(source.files.flatMap(({ lines }) => lines));
  const shares = source.isSampled ? "share of samples, and leading stall" : "share of instructions";
  const files = source.files.map(({ file, lines }) => {
    const rows = lines.map((it, index) => {
      const isHere = (place?: Place) => place?.file === file && place.line === it.line;
      const isAfterGap = index > 0 && it.text != null && it.line > lines[index - 1].line + 1;
      const sass =
        it.percent > 0 && canLoad("sass") && toLaunch(launch, { tab: "sass", file, line: it.line });
      const lineNumber = el("span", { title: sass ? "Its instructions" : "" }, link(sass, String(it.line)));
      return [
        isAfterGap && gapRow(4),
        sourceRows(it, lineNumber, hottest, isHere(target), gains.find(isHere)),
      ];
    });
    return el(
      "div.card",
      el("div.row", el("span.name", file), el("span.muted.last", shares)),
      el("div.scroll", el("table.source", rows)),
    );
  });
  return [notes(...source.notes), files];
}

/** A branch names the offset of its target, like the rows, and not its address in the GPU's memory. */
export function sassText(
  { sass = "", target }: CodeLine,
  linkTo = (_: number, text: string): Content => text,
): Content {
  return target == null ? sass : [sass.slice(0, sass.lastIndexOf("0x")), linkTo(target, hexOffset(target))];
}

function offsetLink(offset: number, text: Content) {
  return changeLink({ offset: hexOffset(offset) }, text);
}

function hottestList(ranked: CodeLine[], title: string): Content {
  const items = ranked
    .slice(0, 8)
    .map((it) =>
      el(
        "span",
        offsetLink(it.offset ?? 0, hexOffset(it.offset ?? 0)),
        " ",
        muted(percent(it.percent / 100)),
      ),
    );
  return items.length > 0 && el("div.card.row.hottest", el("b", title), items);
}

/** Marks the instructions of a line, and goes to the one at `offset`, or else to the line's hottest. */
export function annotatedSass(
  launch: number,
  { instructions, notes: remarks }: Sass,
  place?: Place,
  offset?: string,
): Content {
  const hottest = hottestOf(instructions);
  const isOfLine = (it: CodeLine) => it.file === place?.file && it.line === place.line;
  const ranked = instructions
    .filter((it) => (place ? isOfLine(it) : it.percent > 0))
    .sort((a, b) => b.percent - a.percent);
  const target = offset
    ? instructions.find((it) => hexOffset(it.offset ?? 0) === offset)
    : place && ranked[0];
  const offsets = new Set(instructions.map((it) => it.offset));
  const row = (it: CodeLine) =>
    el(
      `tr.${it === target ? "target" : ""}.${isOfLine(it) ? "marked" : ""}`,
      shareCell(it.percent, hottest),
      el("td.line", hexOffset(it.offset ?? 0)),
      el(
        "td.code",
        sassText(it, (to, text) => (offsets.has(to) ? offsetLink(to, text) : text)),
      ),
      el("td.remark", stallOf(it)),
      el("td.remark", quantity(it.executed)),
      el("td.remark", it.file && lineLink(launch, it.file, it.line ?? 0)),
    );
  const body = el("tbody");
  const more = showSome(
    body,
    instructions,
    2000,
    row,
    Math.max(2000, target ? instructions.indexOf(target) + 200 : 0),
  );
  const titles = ["Share", "Offset", "Instruction", "Stall", "Executed", "Line"];
  const head = each("tr", titles, (title) => el(title === "Instruction" ? "th.text" : "th.number", title));
  const table = el("table.source", el("thead", head), body);
  return [
    notes(...remarks),
    hottestList(ranked, place ? `Hottest of ${fileAndLine(place.file, place.line)}` : "Hottest"),
    instructions.length > 0 && el("div.card.scroll", table),
    more,
  ];
}
