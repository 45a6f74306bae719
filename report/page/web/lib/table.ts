// The one table: it sorts, shows its rows a few at a time, and on a narrow screen stacks each row's cells.

import type { Maybe } from "../documents";
import { here, remember } from "./address";
import { type Content, el, fill, showSome } from "./elements";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Content;
  /** Makes the column sortable. */
  key?: (row: Row) => string | number | null | undefined;
  /** "main" takes the spare width. By default the cells are numbers. */
  style?: "main" | "text" | "number";
  /** Left out on a narrow screen. */
  isMinor?: boolean;
}

export interface TableOptions<Row> {
  /** The parameter of the address that keeps the order: a column's title, after "-" if descending. */
  sortName?: string;
  firstOrder?: string;
  step?: number;
  /** Keep the columns side by side on a narrow screen too. */
  scrolls?: boolean;
  /** Rows that are shown even if they are far down. */
  isPinned?: (row: Row) => boolean;
  drawRow?: (row: Row, cells: Content) => Content;
  whenEmpty?: Content;
  /** There are more rows than these, so another order would mislead. */
  isCut?: boolean;
}

export function numeric<Row>(
  title: string,
  key: (row: Row) => number | null | undefined,
  text: (value: number) => string,
): Column<Row> {
  const cell = (row: Row) => {
    const value = key(row);
    return value != null && text(value);
  };
  return { title, key, cell };
}

/** A column of text that sorts by `key`, which is also what it shows unless there is a `cell`. */
export function textual<Row>(
  title: string,
  key: (row: Row) => Maybe<string>,
  cell: Column<Row>["cell"] = key,
): Column<Row> {
  return { title, key, cell, style: "text" };
}

/** Likewise, for the column that names the row. */
export function main<Row>(...column: Parameters<typeof textual<Row>>): Column<Row> {
  return { ...textual(...column), style: "main" };
}

/** The column, unless no row has anything for it. */
export function ifKnown<Row>(rows: Row[], isKnown: (row: Row) => unknown, column: Column<Row>) {
  return rows.some(isKnown) ? [column] : [];
}

/** Rows that have no value come last, in either direction. */
function sortedBy<Row>(rows: Row[], key: NonNullable<Column<Row>["key"]>, direction: number): Row[] {
  return [...rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    if (typeof a === "number" && typeof b === "number") return direction * (a - b);
    return direction * String(a).localeCompare(String(b), "en", { numeric: true });
  });
}

function classesOf<Row>({ style = "number", isMinor }: Column<Row>): string {
  return `${style}.${isMinor ? "minor" : ""}`;
}

export function table<Row>(columns: Column<Row>[], rows: Row[], options: TableOptions<Row> = {}): Content {
  const { sortName = "sort", step = 25, drawRow = (_, cells) => el("tr", cells) } = options;
  if (rows.length === 0) return el("p.card.muted", options.whenEmpty ?? "None.");
  let order = (options.isCut ? null : here().parameters[sortName]) ?? options.firstOrder ?? "";
  const [body, more] = [el("tbody"), el("div")];
  const headers = columns.map((column) =>
    el(
      `th.${classesOf(column)}`,
      column.key && !options.isCut
        ? el("button", { type: "button", onclick: () => sortBy(column) }, column.title)
        : column.title,
    ),
  );

  function cellsOf(row: Row) {
    return columns.map((column) => {
      const cell = el(`td.${classesOf(column)}`, column.cell(row));
      cell.dataset.title = column.title;
      return cell;
    });
  }

  function draw() {
    let sorted = rows;
    columns.forEach(({ title, key }, index) => {
      const direction = Number(order === title) - Number(order === `-${title}`);
      headers[index].ariaSort = direction === 0 ? null : direction > 0 ? "ascending" : "descending";
      if (key && direction !== 0) sorted = sortedBy(rows, key, direction);
    });
    const pinned = options.isPinned ? sorted.findLastIndex(options.isPinned) + 1 : 0;
    const rowOf = (row: Row) => drawRow(row, cellsOf(row));
    const lengthName = `${sortName}-rows`;
    const first = Math.max(step, pinned, Number(here().parameters[lengthName]) || 0);
    fill(
      more,
      showSome(body, sorted, step, rowOf, first, (shown) => remember({ [lengthName]: shown })),
    );
  }

  function sortBy({ title, style = "number" }: Column<Row>) {
    const [first, second] = style === "number" ? [`-${title}`, title] : [title, `-${title}`];
    order = order === first ? second : first;
    remember({ [sortName]: order });
    draw();
  }

  draw();
  const element = el(`table.rows.${options.scrolls ? "" : "stacks"}`, el("thead", el("tr", headers)), body);
  return [el("div.card.flush.scroll", element), more];
}
