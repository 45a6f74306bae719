// Why one launch took more or less time than another, for a comparison and for a diff.

import type { Explanation, Maybe, Pair } from "../documents";
import { type Content, el, part } from "../lib/elements";
import { changeBetween, quantity, sentence } from "../lib/format";
import { lineLink } from "../lib/links";
import { shortened } from "../lib/names";
import { bullets } from "./banner";
import { gainInSamples } from "./source";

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

function whatMoved({ metrics, metrics_heading, busiest_unit }: Explanation): Content {
  const [along, against] = [false, true].map((opposes) => metrics.filter((it) => it.opposes === opposes));
  return [
    moved(metrics_heading, along),
    moved("What moved the other way", against),
    busiest_unit && part("Busiest unit", sentence(busiest_unit)),
  ];
}

function movedLines({ lines, lines_heading }: Explanation, candidate?: Maybe<number>): Content {
  const items = lines.map((it) =>
    el(
      "li",
      el("div.row", lineLink(candidate, it.file, it.line), el("span.muted.last", gainInSamples(it))),
      it.source && el("code.clipped", { title: it.source }, it.source),
    ),
  );
  return lines.length > 0 && part(lines_heading, el("ul.gains", items));
}

function changedFindings({ findings, fixed_findings }: Explanation): Content {
  const items = findings.map(({ title, message }) =>
    el("li", el("b", title), el("p.muted", shortened(message, 320))),
  );
  return [
    items.length > 0 && part("New findings", el("ul.grid", items)),
    fixed_findings.length > 0 &&
      part("Findings that are gone", fixed_findings.map(({ title }) => title).join(" · ")),
  ];
}

/** Two columns where there is room, which `left` and `right` begin, between what spans both. */
export function account(it?: Explanation, candidate?: Maybe<number>, left?: Content, right?: Content) {
  const caveats = it?.caveats ?? [];
  return el(
    "div.account",
    el("div.wide", caveats.length > 0 && part("Take care", el("div.caution", bullets(caveats)))),
    el("div", left, it && whatMoved(it)),
    el("div", right, it && [movedLines(it, candidate), moved(it.work_heading, it.work)]),
    el("div.wide", it && changedFindings(it)),
  );
}
