// A benchmark's results against one of its parameters, for each side.

import type { KernelComparison } from "../documents";
import { chooser } from "../lib/chooser";
import { el, muted } from "../lib/elements";
import { dotted, number, quantity } from "../lib/format";
import { colour, plot, TONES } from "../lib/plot";

type Row = Pick<
  KernelComparison,
  "benchmark" | "parameters" | "device" | "unit" | "metric" | "baseline" | "candidate"
>;

interface Sweep {
  title: string;
  parameter: string;
  /** The cases that differ only in that parameter, by their other ones. */
  lines: Map<string, Row[]>;
}

function valueIn({ parameters }: Row, name: string): string {
  return parameters?.find((it) => it.name === name)?.value ?? "";
}

function sweepsOf(rows: Row[]): Sweep[] {
  const sweeps = new Map<string, Sweep>();
  for (const row of rows) {
    if (row.baseline == null && row.candidate == null) continue;
    for (const { name } of row.parameters ?? []) {
      const title = dotted(`${row.benchmark} against ${name}`, row.device, row.unit !== "ns" && row.unit);
      const sweep: Sweep = sweeps.get(title) ?? { title, parameter: name, lines: new Map() };
      const others = (row.parameters ?? []).flatMap((it) =>
        it.name === name ? [] : `${it.name}=${it.value}`,
      );
      sweep.lines.set(others.join(" "), [...(sweep.lines.get(others.join(" ")) ?? []), row]);
      sweeps.set(title, sweep);
    }
  }
  const isSweep = ({ lines }: Sweep) => [...lines.values()].some((line) => line.length > 1);
  // The rows are in the order of their verdicts, so a sweep with a failure comes first.
  return [...sweeps.values()].filter(isSweep);
}

function spansDecades(values: number[]): boolean {
  return Math.min(...values) > 0 && Math.max(...values) >= 16 * Math.min(...values);
}

function sweepPlot({ title, parameter, lines }: Sweep, sides: ("baseline" | "candidate")[]) {
  const shown = [...lines].slice(0, TONES.length);
  const rows = shown.flatMap(([, line]) => line);
  const order = new Intl.Collator("en", { numeric: true });
  const names = [...new Set(rows.map((row) => valueIn(row, parameter)))].sort(order.compare);
  const isNumeric = names.every((name) => Number.isFinite(Number(name)));
  if (isNumeric) names.sort((a, b) => Number(a) - Number(b));
  const place = (row: Row) => names.indexOf(valueIn(row, parameter));

  const datasets = () =>
    shown.flatMap(([others, line], index) =>
      sides.map((side) => ({
        label: dotted(others, sides.length > 1 && side) || rows[0].metric,
        data: line
          .filter((row) => row[side] != null)
          .sort((a, b) => place(a) - place(b))
          .map((row) => ({ x: isNumeric ? Number(names[place(row)]) : names[place(row)], y: row[side] })),
        borderColor: colour(TONES[index]),
        backgroundColor: side === "baseline" ? "transparent" : colour(TONES[index]),
        borderDash: side === "baseline" ? [5, 4] : [],
        borderWidth: 1.5,
        pointRadius: side === "baseline" ? 5 : 3,
      })),
    );
  const numbers = {
    type: spansDecades(names.map(Number)) ? "logarithmic" : "linear",
    afterBuildTicks: (scale: ChartScale) => {
      scale.ticks = names.map((name) => ({ value: Number(name) }));
    },
    ticks: { callback: (value: number) => number(value) },
  };
  const values = rows.flatMap((row) => sides.flatMap((side) => row[side] ?? []));
  const figure = plot(title, () => ({
    type: "line",
    data: { labels: isNumeric ? undefined : names, datasets: datasets() },
    options: {
      scales: {
        x: {
          ...(isNumeric ? numbers : { type: "category", offset: true }),
          title: { display: true, text: parameter },
        },
        y: {
          type: spansDecades(values) ? "logarithmic" : "linear",
          ticks: { maxTicksLimit: 8, callback: (value: number) => quantity(value, rows[0].unit) },
        },
      },
      plugins: { legend: { labels: { boxWidth: 18 } } },
    },
  }));
  return [
    figure,
    lines.size > shown.length && muted(`Only ${shown.length} of its ${lines.size} lines are plotted.`),
  ];
}

/** The plot, and the list that chooses it by the parameter `name`. Null if no parameter has several values. */
export function sweepChooser(name: string, rows: Row[], hasBaseline: boolean) {
  const sweeps = sweepsOf(rows);
  if (sweeps.length === 0) return null;
  const { list, shown } = chooser(
    name,
    sweeps,
    ({ title }) => ({ key: title, label: title }),
    (sweep) => sweepPlot(sweep, hasBaseline ? ["baseline", "candidate"] : ["candidate"]),
  );
  return { list, figure: el("figure.card.large", shown) };
}
