// A query's rows as a table, as a plot and as a CSV file.

import type { Cell, Parameters, QueryResult } from "../../documents";
import { here, remember } from "../../lib/address";
import { select, valuesOf } from "../../lib/controls";
import { load } from "../../lib/data";
import { type Content, el, fill, fillLater, muted, notes } from "../../lib/elements";
import { countOf, quantity } from "../../lib/format";
import { link, toLaunch, toRun } from "../../lib/links";
import { shortener } from "../../lib/names";
import { type Column, table } from "../../lib/table";
import { resultPlot, unitOf } from "./plot";

function isNumeric({ rows }: QueryResult, column: number): boolean {
  return (
    rows.some((row) => typeof row[column] === "number") &&
    !rows.some((row) => typeof row[column] === "string")
  );
}

/** As in `profdb query`, a user's own SQL gets back exactly what it computed, and a named query is rounded. */
function columnsOf(result: QueryResult, isRounded: boolean): Column<Cell[]>[] {
  return result.columns.map((title, index) => {
    const texts = result.rows.map((row) => row[index]).filter((it) => typeof it === "string");
    const short = shortener(texts, 80);
    const isRun = ["run", "run_name"].includes(title);
    const cell = (value: Cell): Content => {
      if (value == null) return muted("NULL");
      if (typeof value === "string")
        return el("span", { title: value }, link(isRun && toRun(value), short(value)));
      if (title.endsWith("action_id")) return link(toLaunch(value), String(value));
      return isRounded && !title.endsWith("_id") ? quantity(value, unitOf(title)) : String(value);
    };
    return {
      title,
      style: isNumeric(result, index) ? "number" : "text",
      key: (row) => row[index],
      cell: (row) => cell(row[index]),
    };
  });
}

function plotCard(result: QueryResult): Content {
  const { columns, rows } = result;
  const numbers = columns.filter((_, index) => isNumeric(result, index));
  if (numbers.length === 0 || rows.length < 2) return null;
  const measures = numbers.filter((name) => !name.endsWith("_id"));
  const likely = measures.find((name) => name === "value" || unitOf(name)) ?? measures.at(-1) ?? numbers[0];
  // The choices outlast a new query, as far as it has their columns.
  const kept = (name: string, among: string[]) => among.find((it) => it === here().parameters[name]);
  const y = kept("y", numbers) ?? likely;
  const x = kept("x", columns) ?? columns.find((name) => name !== y) ?? "";
  const by = kept("by", columns) ?? "";

  const shown = el("div");
  const form = el(
    "form.filters",
    select("Plot", "y", numbers, y),
    select("Against", "x", columns, x),
    select("A colour for each", "by", [["", "(one colour)"], ...columns], by),
  );
  const draw = () => {
    const chosen = valuesOf(form);
    const [across, up, group] = [chosen.x, chosen.y, chosen.by].map((name) => columns.indexOf(String(name)));
    fill(shown, up >= 0 && resultPlot(result, across, up, group, across >= 0 && isNumeric(result, across)));
  };
  form.onchange = () => {
    remember(valuesOf(form));
    draw();
  };
  draw();
  return el("figure.card.large", form, shown);
}

async function download(request: Parameters): Promise<Content> {
  const { text } = await load("csv", request);
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  el("a", { href, download: "query.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return null;
}

/** The plot and the order go by a column's name, so a second "n" becomes "(2) n". */
function toldApart(columns: string[]): string[] {
  return columns.map((name, index) => {
    const earlier = columns.slice(0, index).filter((it) => it === name).length;
    return earlier > 0 ? `(${earlier + 1}) ${name}` : name;
  });
}

export async function resultOf(request: Parameters, isRounded: boolean): Promise<Content> {
  const result = await load("query", request);
  result.columns = toldApart(result.columns);
  const count = countOf(result.rows.length, "row");
  const downloading = el("div");
  const onclick = () => fillLater(downloading, download(request));
  return [
    el(
      "div.row.toolbar",
      el("b", result.isCut ? `The first ${count}` : count),
      result.isCut && muted("There are more. The CSV file has them all."),
      el("button.last", { type: "button", onclick }, "Download CSV"),
    ),
    downloading,
    notes(...result.hints),
    plotCard(result),
    table(columnsOf(result, isRounded), result.rows, {
      step: 100,
      isCut: result.isCut,
      scrolls: true,
      whenEmpty: "The query gave no rows.",
    }),
  ];
}
