// A kernel's metric over runs, with the levels between its change points.

import type { ChangePoint, Gate, History, Maybe, Noise, Run, Series } from "../documents";
import { changeBetween, countOf, dotted, quantity, runDetails, words } from "../lib/format";
import { toLaunch, toRun } from "../lib/links";
import { shortener } from "../lib/names";
import { colour, font, plot } from "../lib/plot";

export interface Point {
  run: Run;
  value: number;
  action: Maybe<number>;
  /** The change that begins here. */
  change?: ChangePoint;
  /** The side of a comparison that it is of. */
  side?: "baseline" | "candidate";
  /** It is a side's value, from a run that the history does not cover. */
  isOutside?: boolean;
  gate?: Gate;
}

export function pointsOf(history: History, series: Maybe<Series>): Point[] {
  if (!series) return [];
  const points: Point[] = series.values.map((value, index) => ({
    run: history.runs[series.runs[index]],
    value,
    action: series.actions[index],
  }));
  for (const change of series.changes) points[change.point].change = change;
  return points;
}

export function directionOf(history: History, change: ChangePoint): string {
  return change.after > change.before === history.lowerIsBetter ? "regressed" : "improved";
}

/** At least ±5% around the values, so that noise looks as small as it is. */
export function rangeOf(points: { value: number }[]): [number, number] {
  const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
  const high = points.reduce((most, { value }) => Math.max(most, value), -Infinity);
  const margin = Math.max((high - low) * 0.1, Math.abs(high) * 0.05 - (high - low) / 2) || 1;
  return [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
}

export function sizeOf({ before, after }: ChangePoint): number {
  return Math.abs((after - before) / before);
}

/** Where labels would overprint, the larger change keeps its own. The list below the plot has them all. */
function labelChanges(
  { ctx, chartArea }: Chart,
  history: History,
  edges: { change: ChangePoint; x: number }[],
) {
  const taken: [number, number][] = [];
  ctx.font = font(600);
  for (const { change, x } of [...edges].sort((a, b) => sizeOf(b.change) - sizeOf(a.change))) {
    const text = changeBetween(change.before, change.after);
    const { width } = ctx.measureText(text);
    const left = Math.min(x - width / 2, chartArea.right - width);
    if (taken.some(([from, to]) => left < to + 6 && from < left + width + 6)) continue;
    taken.push([left, left + width]);
    ctx.fillStyle = colour(directionOf(history, change));
    ctx.fillText(text, left, chartArea.top - 5);
  }
}

function changeMarks(history: History, points: Point[]): ChartPlugin {
  return {
    id: "changeMarks",
    beforeDatasetsDraw(chart) {
      const { ctx, chartArea } = chart;
      const { x, y } = chart.scales;
      const edges = points.flatMap(({ change }, index) =>
        change ? [{ change, x: (x.getPixelForValue(index - 1) + x.getPixelForValue(index)) / 2 }] : [],
      );
      const level = (value: number, from: number, to: number) =>
        ctx.stroke(new Path2D(`M ${from} ${y.getPixelForValue(value)} H ${to}`));
      ctx.save();
      ctx.setLineDash([4, 3]);
      edges.forEach((edge, index) => {
        ctx.strokeStyle = colour("muted");
        if (index === 0) level(edge.change.before, chartArea.left, edge.x);
        level(edge.change.after, edge.x, edges[index + 1]?.x ?? chartArea.right);
        ctx.strokeStyle = colour(directionOf(history, edge.change));
        ctx.stroke(new Path2D(`M ${edge.x} ${chartArea.top} V ${chartArea.bottom}`));
      });
      labelChanges(chart, history, edges);
      ctx.restore();
    },
  };
}

/** From the level that the run before the newest is on. */
function noiseBand(level: number, threshold: number, points: Point[]): ChartPlugin {
  const first = points.slice(0, -1).findLastIndex(({ change }) => change);
  return {
    id: "noiseBand",
    beforeDatasetsDraw({ ctx, chartArea, scales: { x, y } }) {
      const left =
        first < 0 ? chartArea.left : (x.getPixelForValue(first - 1) + x.getPixelForValue(first)) / 2;
      const [top, bottom] = [1 + threshold, 1 - threshold].map((factor) =>
        Math.min(Math.max(y.getPixelForValue(level * factor), chartArea.top), chartArea.bottom),
      );
      ctx.save();
      Object.assign(ctx, { fillStyle: colour("accent"), globalAlpha: 0.12 });
      ctx.fillRect(left, top, chartArea.right - left, bottom - top);
      ctx.restore();
    },
  };
}

export function gateText({ build, own }: Gate): string {
  const outcome = `${build.fails_gate ? "failed" : "passed"} against ${build.against}`;
  return own ? `its ${own.metric} is ${words(own.verdict)}; the build ${outcome}` : `the build ${outcome}`;
}

function datasetsOf(points: Point[]) {
  const values = (keep: (point: Point) => boolean) =>
    points.map((point) => (keep(point) ? point.value : null));
  const marks = (
    label: string,
    pointStyle: string,
    tone: string,
    keep = (point: Point) => point.side === label,
  ) => ({
    label,
    pointStyle,
    data: values(keep),
    showLine: false,
    borderColor: colour(tone),
    backgroundColor: colour("card"),
    borderWidth: 2,
    pointRadius: 5,
    pointHoverRadius: 6,
  });
  const line = {
    data: values((point) => !point.isOutside),
    spanGaps: true,
    borderWidth: 1.5,
    borderColor: colour("accent"),
    backgroundColor: colour("accent"),
    pointRadius: points.length > 60 ? 0 : 2.5,
  };
  const isBlamed = ({ gate }: Point) => Boolean(gate?.own?.fails_gate);
  return [
    marks("baseline", "circle", "text"),
    marks("candidate", "rectRot", "second"),
    marks("gate passed", "circle", "improved", ({ gate }) => gate?.build.fails_gate === 0),
    marks("gate failed on it", "rectRot", "regressed", isBlamed),
    marks(
      "gate failed on something else",
      "rectRot",
      "muted",
      (it) => Boolean(it.gate?.build.fails_gate) && !isBlamed(it),
    ),
    line,
  ].filter(({ data }) => data.some((value) => value != null));
}

export function historyPlot(history: History, label: string, points: Point[], noise?: Maybe<Noise>) {
  const { level, threshold = 0 } = noise ?? {};
  // A very wide band would flatten the line.
  const edges =
    level != null && threshold < 0.5
      ? [-1, 1].map((sign) => ({ value: level * (1 + sign * threshold) }))
      : [];
  const [suggestedMin, suggestedMax] = rangeOf([...points, ...edges]);
  const names = points.map(({ run }) => run.name);
  const readable = (value: number) => quantity(value, history.unit);
  return plot(`The ${history.metric} of ${label} over ${countOf(points.length, "run")}`, () => ({
    type: "line",
    data: { labels: names.map(shortener(names, 18)), datasets: datasetsOf(points) },
    addressOf: ({ index }) => toLaunch(points[index].action) || toRun(points[index].run.name),
    options: {
      layout: { padding: { top: 18, right: 8 } },
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { offset: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
        y: { suggestedMin, suggestedMax, ticks: { maxTicksLimit: 6, callback: readable } },
      },
      plugins: {
        legend: {
          display: points.some((point) => point.side ?? point.gate),
          position: "bottom",
          align: "end",
          onClick: null,
          labels: {
            usePointStyle: true,
            boxWidth: 7,
            boxHeight: 7,
            filter: (item: { text?: string }) => item.text,
          },
        },
        tooltip: {
          displayColors: false,
          filter: (_: unknown, index: number) => index === 0,
          callbacks: {
            title: ([item]: ChartItem<number>[]) => item && names[item.dataIndex],
            label: ({ dataIndex }: ChartItem<number>) =>
              dotted(readable(points[dataIndex].value), points[dataIndex].side),
            afterLabel({ dataIndex }: ChartItem<number>) {
              const { run, gate } = points[dataIndex];
              return [runDetails(run), ...(gate ? [`Gate: ${gateText(gate)}`] : [])];
            },
          },
        },
      },
    },
    plugins: [...(level != null ? [noiseBand(level, threshold, points)] : []), changeMarks(history, points)],
  }));
}
