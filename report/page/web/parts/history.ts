// A history as a plot with its list of change points, as a card and as a sparkline.

import type { History, Kernel, Maybe, Noise, Overview, Series } from "../documents";
import { type Content, el, someOf } from "../lib/elements";
import { changeBetween, countOf, shortCommit, signedPercent } from "../lib/format";
import { actions, link, toComparison, toDiff, toRun } from "../lib/links";
import { directionOf, historyPlot, type Point, pointsOf, rangeOf } from "./history_plot";

/** A kernel's history with both sides marked. A side that the history does not cover gets a point of its own. */
export function pointsWithSides({ history, comparison, candidate }: Overview, kernel: Kernel): Point[] {
  const points = pointsOf(history, kernel.series);
  if (!comparison) return points;
  for (const [side, { runs }] of [
    ["baseline", comparison.baseline],
    ["candidate", candidate],
  ] as const) {
    const [value, action, run] = [kernel.plotted[side], kernel[`in_${side}`]?.action_id ?? null, runs.at(-1)];
    if (value == null || !run) continue;
    const own = points.filter((point) => runs.some(({ name }) => name === point.run.name));
    for (const point of own) point.side = side;
    if (own.length > 0) continue;
    const place = points.findLastIndex((point) => point.run.time <= run.time) + 1;
    points.splice(place, 0, { run, value, action, side, isOutside: true });
  }
  return points;
}

function changeList(history: History, points: Point[], unconfirmed: Maybe<number>) {
  const inside = points.filter((point) => !point.isOutside);
  const items = inside.flatMap(({ change, run, action }, index) => {
    if (!change) return [];
    const before = inside[index - 1];
    return el(
      "li",
      el(`b.${directionOf(history, change)}`, changeBetween(change.before, change.after)),
      " at ",
      link(toRun(run.name), run.name),
      run.commit && ` (${shortCommit(run)})`,
      change.cause && `: ${change.cause}`,
      " ",
      actions([toComparison(before.run.name, run.name), "compare"], [toDiff(before.action, action), "diff"]),
    );
  });
  if (unconfirmed != null) {
    const doubt = " in the newest run; later runs will tell a new level from a spike";
    items.push(el("li", el("b", signedPercent(unconfirmed)), doubt));
  }
  const outside = points.filter((point) => point.isOutside).map((point) => `the ${point.side}`);
  const covered = `${countOf(inside.length, "run")}${history.branch && ` of ${history.branch}`}`;
  if (outside.length > 0) {
    items.push(el("li.muted", `The line is of ${covered}, without ${outside.join(" or ")}`));
  } else if (items.length === 0) {
    items.push(el("li.muted", `No change point in ${covered}`));
  }
  return el("ul.changes", items);
}

interface Plotted {
  label: string;
  series: Maybe<Series>;
  /** By default those of the series. */
  points?: Point[];
  noise?: Maybe<Noise>;
}

export function historyOf(
  history: History,
  { label, series, points = pointsOf(history, series), noise }: Plotted,
) {
  const { unit, lowerIsBetter } = series ?? history;
  const own = { ...history, unit, lowerIsBetter };
  return [historyPlot(own, label, points, noise), changeList(own, points, series?.unconfirmed ?? null)];
}

export function historyCards<T extends Plotted>(history: History, kernels: T[], caption: (it: T) => Content) {
  return someOf("div.grid", kernels, 6, (kernel) =>
    el("figure.card", el("figcaption.name", caption(kernel)), historyOf(history, kernel)),
  );
}

export function sparkline(points: Point[]) {
  const [width, height] = [96, 22];
  const [low, high] = rangeOf(points);
  const corners = points.map(({ value }, index) =>
    [(width * index) / (points.length - 1), (height * (high - value)) / (high - low)].map((it) =>
      it.toFixed(1),
    ),
  );
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.classList.add("spark");
  svg
    .appendChild(document.createElementNS(svg.namespaceURI, "polyline"))
    .setAttribute("points", corners.join(" "));
  return svg;
}
