// The benchmarks of one run: each with its sweeps and its cases.

import type { Benchmarks, Parameters } from "../documents";
import { searchBox, textField, withFilters } from "../lib/controls";
import { load } from "../lib/data";
import { badge, type Content, el, muted, notes, someOf } from "../lib/elements";
import { countOf, dotted, quantity } from "../lib/format";
import { actions, link, toKernel, toLaunch } from "../lib/links";
import { matches } from "../lib/names";
import type { Screen } from "../lib/router";
import { type Column, ifKnown, main, table, textual } from "../lib/table";
import { runBanner } from "../parts/run";
import { sweepChooser } from "../parts/sweeps";

type Case = Benchmarks["cases"][number];

const MOST_COUNTERS = 3;

function columnsOf(cases: Case[]): Column<Case>[] {
  const name = (it: Case) => [
    el("span.name", link(toLaunch(it.action_id), it.name)),
    it.status !== "measured" && [
      badge(it.status, it.status === "failed" ? "regressed" : "warning"),
      muted(it.reason),
    ],
  ];
  const counters = [...new Set(cases.flatMap((it) => it.counters.map((counter) => counter.name)))];
  const counterColumn = (title: string): Column<Case> => {
    const counterOf = (it: Case) => it.counters.find((counter) => counter.name === title);
    return {
      title,
      isMinor: true,
      key: (it) => counterOf(it)?.value,
      cell: (it) => quantity(counterOf(it)?.value, counterOf(it)?.unit),
    };
  };
  return [
    main("Case", (it) => it.name, name),
    ...ifKnown(
      cases,
      (it) => it.device !== cases[0].device,
      textual("GPU", (it) => it.device),
    ),
    { title: "Result", key: (it) => it.value, cell: (it) => quantity(it.value, it.unit) },
    ...counters.slice(0, MOST_COUNTERS).map(counterColumn),
    {
      title: "",
      style: "text",
      cell: (it) => actions([it.value != null && toKernel(it.action_id), "history"]),
    },
  ];
}

function benchmarkSection([benchmark, cases]: [string, Case[]]): Content {
  const rows = cases.map((it) => ({ ...it, metric: "result", baseline: null, candidate: it.value }));
  const sweep = sweepChooser(`sweep of ${benchmark}`, rows, false);
  return el(
    "section.benchmark",
    el("div.heading", el("h2.name", benchmark), muted(countOf(cases.length, "case")), sweep?.list),
    sweep?.figure,
    table(columnsOf(cases), cases, { step: 10, sortName: `order of ${benchmark}` }),
  );
}

async function draw({ run }: Parameters) {
  const data = await load("benchmarks", { run });
  const shown = el("div");
  const search = searchBox("Search cases", shown, (text) => {
    const benchmarks = new Map<string, Case[]>();
    for (const it of data.cases.filter(({ name, device, status }) =>
      matches(dotted(name, device, status), text),
    ))
      benchmarks.set(it.benchmark, [...(benchmarks.get(it.benchmark) ?? []), it]);
    return benchmarks.size > 0
      ? someOf("div", [...benchmarks], 6, benchmarkSection)
      : notes("The run has no such benchmark.");
  });
  const body = [
    runBanner("Benchmarks", data.run),
    el("div.heading", muted(countOf(data.cases.length, "case")), search),
    shown,
  ];
  return { title: `Benchmarks of ${data.run.name}`, body, choices: { run: data.runs } };
}

export function benchmarksView(): Screen {
  return { frame: withFilters(textField("Run", "run", "the newest")), draw };
}
