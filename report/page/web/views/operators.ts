// A trace's GPU time by operator or module, alone or beside another trace's.

import type { KernelComparison, Operators, Parameters } from "../documents";
import { searchBox, select, textField, withFilters } from "../lib/controls";
import { load } from "../lib/data";
import { badge, bar, type Content, el, fact, heading, muted, notes } from "../lib/elements";
import { changeBetween, dotted, duration, number, percent, quantity, sentence, words } from "../lib/format";
import { actions, changeLink, link, toHistory, toRun, toTimeline } from "../lib/links";
import { matches } from "../lib/names";
import type { Drawn, Screen } from "../lib/router";
import { type Column, ifKnown, main, numeric, table, textual } from "../lib/table";
import { banner } from "../parts/banner";
import { launchCounts } from "../parts/comparison";
import { operationRate } from "../parts/roofline_points";

type Row = Extract<Operators, { rows: unknown }>["rows"][number];

/** Such as "(graph)": it has time, but is no operator or module. */
function isOutside(name: string): boolean {
  return name.startsWith("(");
}

function amount(rows: Row[], ...column: globalThis.Parameters<typeof numeric<Row>>) {
  return ifKnown(rows, column[1], numeric(...column));
}

function timeColumns(rows: Row[]): Column<Row>[] {
  const longest = rows[0]?.gpu_ns ?? 1;
  const share = (it: Row) => [el("span.gauge", bar(it.gpu_ns / longest)), percent(it.share)];
  return [
    numeric("Calls", (it) => it.calls, number),
    numeric("GPU time", (it) => it.gpu_ns, duration),
    { title: "Share", key: (it) => it.share, cell: share },
  ];
}

function operatorColumns(rows: Row[], run: string): Column<Row>[] {
  const name = ({ operator, briefShapes, precision, module, source }: Row) => [
    el(
      "span.name",
      link(
        !isOutside(operator) &&
          toHistory({ name: operator, by: "operator", shape: briefShapes || "none", in: run }),
        operator,
      ),
    ),
    muted(dotted(briefShapes, precision)),
    el(
      "div.muted.name.clipped",
      { title: module ?? "" },
      dotted(module?.split("/").slice(-3).join("/"), source),
    ),
  ];
  const peak = ({ peak_share, bound }: Row) => peak_share != null && `${percent(peak_share, 0)} (${bound})`;
  return [
    main("Operator", (it) => it.operator, name),
    ...timeColumns(rows),
    ...amount(
      rows,
      "Arithmetic",
      (it) => it.flops_per_second || null,
      (rate) => operationRate(rate, "FLOP"),
    ),
    ...amount(
      rows,
      "Traffic",
      (it) => it.bytes_per_second,
      (rate) => quantity(rate, "byte/s"),
    ),
    ...ifKnown<Row>(rows, peak, { title: "Of peak", key: (it) => it.peak_share, cell: peak }),
  ];
}

function moduleColumns(rows: Row[], by: string, run: string): Column<Row>[] {
  const name = ({ module, source }: Row) => {
    const path = module ?? "";
    return [
      el(
        "span.name",
        isOutside(path) ? path : changeLink({ by: null, module: `${path}/`, search: null }, path),
      ),
      el("div.muted", source),
    ];
  };
  return [
    main("Module, without those inside it", (it) => it.module, name),
    ...timeColumns(rows),
    textual(
      "Longest operator",
      (it) => it.operator,
      (it) => el("div.gpu.name", it.operator),
    ),
    {
      title: "",
      style: "text",
      cell: ({ module }) => actions([toHistory({ name: module, by, in: run }), "history"]),
    },
  ];
}

function sideBySideColumns(): Column<KernelComparison>[] {
  const time = (side: "in_baseline" | "in_candidate") => (it: KernelComparison) => it[side]?.total_ns;
  const difference = (it: KernelComparison) =>
    (time("in_candidate")(it) ?? 0) - (time("in_baseline")(it) ?? 0);
  return [
    main(
      "Name",
      (it) => it.label,
      (it) => el("span.name", { title: it.signature }, it.label),
    ),
    { title: "Count", isMinor: true, cell: launchCounts },
    numeric("Baseline", time("in_baseline"), duration),
    numeric("This run", time("in_candidate"), duration),
    {
      title: "Difference",
      key: (it) => Math.abs(difference(it)),
      cell: (it) => `${difference(it) > 0 ? "+" : ""}${duration(difference(it))}`,
    },
    {
      title: "Each",
      key: (it) => it.change,
      cell: (it) => el(`span.${it.verdict}`, changeBetween(it.baseline, it.candidate)),
    },
    textual(
      "Verdict",
      (it) => it.verdict,
      (it) => el("span", { title: it.reasons.join("\n") }, badge(words(it.verdict), it.verdict)),
    ),
  ];
}

function searchable<T>(
  columns: Column<T>[],
  rows: T[],
  textOf: (row: T) => string,
  firstOrder?: string,
): Content {
  const shown = el("div");
  const search = searchBox("Search", shown, (text) =>
    table(
      columns,
      rows.filter((row) => matches(textOf(row), text)),
      { step: 40, firstOrder },
    ),
  );
  return [
    el("div.heading", muted(`${number(rows.length)} in all; no time is in two of them`), search),
    shown,
  ];
}

function bodyOf(data: Operators, by?: string): Content {
  if (!data.comparison) {
    const columns = by ? moduleColumns(data.rows, by, data.run) : operatorColumns(data.rows, data.run);
    const textOf = (it: Row) => dotted(it.operator, it.briefShapes, it.precision, it.module, it.source);
    return [notes(...data.notes.map(sentence)), searchable(columns, data.rows, textOf)];
  }
  const { verdict, summary, baseline, obstacles, notes: remarks, kernels } = data.comparison;
  const facts = [
    fact("Baseline", baseline.description, baseline.newest?.devices.join(", ")),
    fact("This run", data.run, data.devices.join(", ")),
  ];
  return [
    banner(verdict, sentence(words(verdict)), summary, facts, [...obstacles, ...remarks]),
    searchable(
      sideBySideColumns(),
      kernels,
      (it) => dotted(it.label, it.signature, it.verdict),
      "-Difference",
    ),
  ];
}

async function draw({ run, baseline, by, module, allow }: Parameters): Promise<Drawn> {
  const data = await load("operators", { run, baseline, by, module, allow });
  const scope = data.comparison ? "Side by side, the whole runs count, and not only " : "Only inside ";
  return {
    title: `Operators of ${data.run}`,
    head: heading(
      by ? "Modules" : "Operators",
      muted(
        "Of run ",
        link(toRun(data.run), data.run),
        !data.comparison && `, with ${duration(data.gpuNs)} of GPU time`,
      ),
      module && muted(scope, el("code", module), " ", changeLink({ module: null }, "Show all")),
      actions([toTimeline(data.run), "Time breakdown"]),
    ),
    body: bodyOf(data, by === "operator" ? undefined : by),
    choices: { run: data.traces, baseline: data.traces, allow: data.comparison?.obstacleKinds ?? [] },
  };
}

export function operatorsView(): Screen {
  const frame = withFilters(
    textField("Run", "run", "the newest trace"),
    textField("Beside", "baseline", "another trace"),
    select("By", "by", [["", "operator"], "module", "class"]),
    select("Allow", "allow", [["", "another GPU"], "everything"]),
  );
  return { frame, draw };
}
