// The kernels of a build that was compiled but not run.

import type { Compiled, Parameters } from "../documents";
import { searchBox, textField, withFilters } from "../lib/controls";
import { load } from "../lib/data";
import { el, muted } from "../lib/elements";
import { countOf, dotted, number, quantity } from "../lib/format";
import { actions, nameLink, toKernel, toLaunch } from "../lib/links";
import { matches, shortener } from "../lib/names";
import type { Screen } from "../lib/router";
import { type Column, ifKnown, main, numeric, table, textual } from "../lib/table";
import { runBanner } from "../parts/run";

type Row = Compiled["kernels"][number];

function columnsOf(rows: Row[]): Column<Row>[] {
  const short = shortener(rows, 70, (it) => it.label);
  const amount = (title: string, key: (row: Row) => number | null, unit = "") =>
    ifKnown(
      rows,
      key,
      numeric(title, key, (value) => quantity(value, unit)),
    );
  const links = ({ action_id: id, instructions }: Row) =>
    actions([instructions != null && toLaunch(id, { tab: "sass" }), "SASS"], [toKernel(id), "history"]);
  return [
    main(
      "Kernel",
      (it) => it.label,
      (it) => nameLink(toLaunch(it.action_id, { tab: "metrics" }), short(it.label), it.demangled_name),
    ),
    textual("For", (it) => it.architecture),
    numeric("Registers", (it) => it.registers, number),
    ...amount("Stack", (it) => it.stack_bytes, "byte"),
    ...amount("Spills", (it) => it.spill_bytes, "byte"),
    ...amount("Shared", (it) => it.shared_bytes, "byte"),
    ...amount("Occupancy", (it) => it.occupancy, "%"),
    ...amount("Instructions", (it) => it.instructions),
    ...amount("Local", (it) => it.local_accesses),
    ...amount("FP64", (it) => it.fp64_instructions),
    ...amount("Tensor", (it) => it.tensor_instructions),
    { title: "", style: "text", cell: links },
  ];
}

async function draw({ run }: Parameters) {
  const data = await load("compiled", { run });
  const [columns, shown] = [columnsOf(data.kernels), el("div")];
  const search = searchBox("Search kernels", shown, (text) => {
    const found = data.kernels.filter((it) =>
      matches(dotted(it.label, it.demangled_name, it.architecture), text),
    );
    return table(columns, found, {
      step: 50,
      firstOrder: "-Registers",
      whenEmpty: "The run has no such compiled kernel.",
    });
  });
  const remark = muted(
    `${countOf(data.kernels.length, "kernel")}. Local, FP64 and Tensor count instructions.`,
  );
  const body = [runBanner("Compiled kernels", data.run), el("div.heading", remark, search), shown];
  return { title: `Compiled kernels of ${data.run.name}`, body, choices: { run: data.runs } };
}

export function compiledView(): Screen {
  return { frame: withFilters(textField("Run", "run", "the newest")), draw };
}
