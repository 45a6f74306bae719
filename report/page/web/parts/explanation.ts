// Why one launch took more or less time than another, for a comparison and for a diff.

import type { Explanation, Maybe, Pair } from "../documents";
import { type Content, el, part, prose } from "../lib/elements";
import { changeBetween, quantity, sentence } from "../lib/format";
import { lineLink } from "../lib/links";
import { shortened } from "../lib/names";
import { gainInSamples } from "./source";

export function bullets(clauses: string[]) {
  return el(
    "ul.reasons",
    clauses.map((clause) => el("li", prose(sentence(clause)))),
  );
}

function moved(
  title: string,
  amounts: (Pair<number> & { label: string; unit: string; metric?: Maybe<string> })[],
): Content {
  // The label already says what is counted.
  const value = (amount: number, unit: string) => quantity(amount, /^(%|ns|hz|byte)/.test(unit) ? unit : "");
  const rows = amounts.map(({ label, metric, unit, baseline, candidate }) =>
    el(
      "tr",
      el("td", { title: metric ?? "" }, sentence(label)),
      el("td.number.muted", value(baseline, unit)),
      el("td.muted", "→"),
      el("td.number", value(candidate, unit)),
      el("td.number.muted", changeBetween(baseline, candidate)),
    ),
  );
  return rows.length > 0 && part(title, el("table.moved", rows));
}

export function caveatsOf({ caveats }: Explanation): Content {
  return caveats.length > 0 && part("Take care", el("div.caution", bullets(caveats)));
}

export function whatMoved({ metrics, metrics_heading, busiest_unit }: Explanation): Content {
  return [
    moved(
      metrics_heading,
      metrics.filter(({ opposes }) => !opposes),
    ),
    moved(
      "What moved the other way",
      metrics.filter(({ opposes }) => opposes),
    ),
    busiest_unit && part("Busiest unit", sentence(busiest_unit)),
  ];
}

export function workDone({ work, work_heading }: Explanation): Content {
  return moved(work_heading, work);
}

export function movedLines(
  { lines, lines_heading }: Explanation,
  candidate: Maybe<number> | undefined,
): Content {
  const items = lines.map((it) =>
    el(
      "li",
      el("div.row", lineLink(candidate, it.file, it.line), el("span.muted.last", gainInSamples(it))),
      it.source && el("code", { title: it.source }, it.source),
    ),
  );
  return lines.length > 0 && part(lines_heading, el("ul.gains", items));
}

export function changedFindings({ findings, fixed_findings }: Explanation): Content {
  const items = findings.map(({ title, message }) =>
    el("li", el("b", title), el("p.muted", shortened(message, 320))),
  );
  return [
    items.length > 0 && part("New findings", el("ul.grid", items)),
    fixed_findings.length > 0 &&
      part("Findings that are gone", fixed_findings.map(({ title }) => title).join(" · ")),
  ];
}

/** Two columns where there is room, between what spans both. */
export function account(above: Content, left: Content, right: Content, below: Content) {
  return el("div.account", el("div.wide", above), el("div", left), el("div", right), el("div.wide", below));
}
