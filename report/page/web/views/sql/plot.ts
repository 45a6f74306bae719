// One column of a result against another: points for numbers, bars for a few names, and a line for many.

import type { Cell, QueryResult } from "../../documents";
import { type Content, muted } from "../../lib/elements";
import { quantity } from "../../lib/format";
import { shortener } from "../../lib/names";
import { colour, plot, TONES } from "../../lib/plot";

const MOST_BARS = 40;

export function unitOf(column: string): string {
  return column.endsWith("_ns") ? "ns" : "";
}

function axis(column: string, isNumeric: boolean, more: object) {
  const ticks = isNumeric
    ? { callback: (value: number) => quantity(value, unitOf(column)) }
    : { maxRotation: 40 };
  return { type: isNumeric ? "linear" : "category", title: { display: true, text: column }, ticks, ...more };
}

/** Each of `x`, `y` and `group` is the index of a column, or -1. */
export function resultPlot(
  { columns, rows }: QueryResult,
  x: number,
  y: number,
  group: number,
  isXNumeric: boolean,
): Content {
  const textOf = (cell?: Cell) => String(cell ?? "");
  const groups = [...new Set(rows.map((row) => textOf(row[group])))];
  const names = [...new Set(rows.map((row) => textOf(row[x])))];
  const [shortName, shortGroup] = [shortener(names, 24), shortener(groups, 40)];
  // Bars and lines have one value for a name; more would hide each other.
  const isOneEach = new Set(rows.map((row) => JSON.stringify([row[x], row[group]]))).size === rows.length;
  const hasBars = !isXNumeric && isOneEach && names.length <= MOST_BARS;

  const datasetOf = (name: string, index: number) => ({
    label: shortGroup(name),
    data: rows
      .filter((row) => textOf(row[group]) === name)
      .map((row) => ({ x: isXNumeric ? row[x] : shortName(textOf(row[x])), y: row[y] })),
    borderColor: colour(TONES[index]),
    backgroundColor: colour(TONES[index]),
    borderWidth: hasBars ? 0 : 1.5,
    showLine: !isXNumeric && isOneEach,
    pointRadius: rows.length > 500 ? 1 : 2.5,
    maxBarThickness: 48,
  });
  return [
    plot(`${columns[y]} against ${columns[x]}`, () => ({
      type: hasBars ? "bar" : "line",
      data: {
        labels: isXNumeric ? undefined : names.map(shortName),
        datasets: groups.slice(0, TONES.length).map(datasetOf),
      },
      options: {
        scales: {
          x: axis(columns[x] ?? "", isXNumeric, { offset: true, grid: { display: isXNumeric } }),
          y: axis(columns[y], true, {}),
        },
        plugins: { legend: { display: group >= 0, labels: { boxWidth: 10 } } },
      },
    })),
    groups.length > TONES.length &&
      muted(`Only the first ${TONES.length} of ${groups.length} values of ${columns[group]} are plotted.`),
  ];
}
