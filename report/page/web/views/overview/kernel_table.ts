// The table of all kernels and recorded steps. A row opens into everything that is known of its kernel.

import type { Overview } from "../../documents";
import { here, remember } from "../../lib/address";
import { searchBox } from "../../lib/controls";
import { badge, type Content, el, fill, fillLater, muted, part, section } from "../../lib/elements";
import { dotted, duration, number, percent, quantity } from "../../lib/format";
import { matches } from "../../lib/names";
import { type Column, ifKnown, main, numeric, table } from "../../lib/table";
import { signatureOf } from "../../parts/banner";
import { isCompiled, launchCounts } from "../../parts/comparison";
import { findingList } from "../../parts/findings";
import { sparkline } from "../../parts/history";
import {
  accountOf,
  changeOf,
  kernelLink,
  placeAndActions,
  type Row,
  sourceOf,
  verdictBadges,
} from "./kernel";

const VERDICT_ORDER = ["regressed", "improved", "inconclusive", "removed", "added", "unchanged"];

function valueColumn(title: string, side: "baseline" | "candidate"): Column<Row> {
  return { title, key: (it) => it[side], cell: (it) => quantity(it[side], it.unit) };
}

const VERDICT_COLUMNS: Column<Row>[] = [
  {
    title: "Verdict",
    style: "text",
    key: (it) => VERDICT_ORDER.indexOf(it.verdict),
    cell: (it) => verdictBadges(it, it.verdictText),
  },
  valueColumn("Baseline", "baseline"),
  valueColumn("Candidate", "candidate"),
  {
    title: "Change",
    key: (it) => it.change,
    cell: (it) => changeOf(it) && el(`span.${it.verdict}`, changeOf(it)),
  },
  {
    title: "Threshold",
    isMinor: true,
    key: (it) => it.threshold,
    cell: ({ threshold, threshold_source }) =>
      threshold != null && el("span", { title: `From ${threshold_source}` }, percent(threshold)),
  },
];

/** What the table's rows are, what one measurement of them is, and what those are counted in. */
function wordsFor(rows: Row[]) {
  const areAll = (kind: string) => rows.length > 0 && rows.every((it) => it.kind === kind);
  if (areAll("benchmark")) return { noun: "Benchmark", each: "Result", count: null };
  if (areAll("operator")) return { noun: "Operator", each: "Per call", count: "Calls" };
  if (rows.some((it) => it.kind === "module")) return { noun: "Module", each: "Per step", count: "Steps" };
  if (rows.length > 0 && rows.every(isCompiled))
    return { noun: "Compiled kernel", each: "Registers", count: null };
  return { noun: "Kernel", each: "Per launch", count: "Launches" };
}

function columnsOf({ comparison }: Overview, rows: Row[]): Column<Row>[] {
  const { noun, each, count } = wordsFor(rows);
  const isMinor = comparison != null;
  const name = (it: Row) => [
    el("span.name", { title: it.signature }, kernelLink(it)),
    it.kind === "event" && badge("recorded"),
  ];
  return [
    main(noun, (it) => it.label, name),
    ...(comparison ? VERDICT_COLUMNS : [valueColumn(each, "candidate")]),
    ...ifKnown<Row>(rows, () => count, {
      title: count ?? "",
      isMinor,
      key: (it) => it.in_candidate?.launches,
      cell: launchCounts,
    }),
    ...ifKnown<Row>(rows, () => count, {
      ...numeric("Total time", (it) => it.in_candidate?.total_ns, duration),
      isMinor,
    }),
    ...ifKnown(rows, (it) => it.bottleneck, {
      title: "Bound by",
      style: "text",
      isMinor,
      key: (it) => it.bottleneck?.title,
      cell: ({ bottleneck }) =>
        bottleneck && el("span", { title: bottleneck.sentence }, bottleneck.title.replace(" bound", "")),
    }),
    ...ifKnown(rows, (it) => it.findings.length, {
      ...numeric("Findings", (it) => it.findings.length || null, number),
      isMinor: true,
    }),
    ...ifKnown(rows, (it) => it.points.length > 1, {
      title: "History",
      style: "text",
      isMinor: true,
      key: (it) => it.series?.changes.length,
      cell: ({ points }) => points.length > 1 && sparkline(points),
    }),
  ];
}

function details(data: Overview, row: Row, colSpan: number) {
  const findings = row.findings.map((index) => data.findings.findings[index]);
  const source = el("div");
  if (row.sources.length > 0) {
    const { action } = row.sources[0];
    const lines = sourceOf(row, action).then((it) => part(`Source, in launch ${action}`, it));
    fillLater(source, lines);
  }
  const inside = el(
    "div.inside",
    signatureOf(row.signature),
    placeAndActions(data, row),
    accountOf(data, row),
    findings.length > 0 && part("Findings", findingList(findings, {}, 4)),
    source,
  );
  return el("tr.details", el("td", { colSpan }, inside));
}

export function kernelsSection(data: Overview, rows: Row[]) {
  const columns = columnsOf(data, rows);
  const opened = new Set(here().parameters.open?.split(","));

  function drawRow(row: Row, cells: Content): Content {
    const isOpen = opened.has(row.key);
    const state = { tabIndex: 0, ariaExpanded: String(isOpen) };
    const element = el(`tr.entry.${isOpen ? "target" : ""}`, state, cells);
    element.onclick = (event) => {
      if ((event.target as Element).closest("a")) return;
      if (opened.delete(row.key)) {
        element.nextElementSibling?.remove();
      } else {
        opened.add(row.key);
        element.after(details(data, row, columns.length));
      }
      element.ariaExpanded = String(opened.has(row.key));
      remember({ open: [...opened].join(",") });
    };
    element.onkeydown = (event) => {
      if (event.target !== element || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      element.click();
    };
    return [element, isOpen && details(data, row, columns.length)];
  }

  const [count, shown] = [muted(), el("div")];
  const searched = (it: Row) =>
    dotted(it.label, it.signature, it.device, data.comparison && it.verdictText, it.bottleneck?.title);
  const search = searchBox(`Search ${wordsFor(rows).noun.toLowerCase()}s`, shown, (text) => {
    const found = rows.filter((row) => matches(searched(row), text));
    fill(
      count,
      `${found.length} of ${data.isCut ? "the first " : ""}${rows.length}; a row opens with a click`,
    );
    return table(columns, found, {
      drawRow,
      isCut: data.isCut,
      isPinned: (row) => opened.has(row.key),
      firstOrder: data.comparison ? "" : "-Total time",
      whenEmpty: text
        ? `No kernel has all the words of “${text}” in its name, signature, GPU, verdict or bottleneck. Try fewer or shorter words.`
        : "No kernel or recorded step was measured.",
    });
  });
  return section("kernels", `${wordsFor(rows).noun}s`, [count, search], shown);
}
