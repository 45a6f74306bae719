// One kernel's history, in any metric; or, without a kernel, the names to choose from.

import type { KernelHistory, Parameters } from "../documents";
import { hereWith } from "../lib/address";
import { filters, select, textField } from "../lib/controls";
import { load } from "../lib/data";
import { badge, type Content, el, failure, muted, notes, section } from "../lib/elements";
import { dotted, quantity, readableTime, shortCommit } from "../lib/format";
import { actions, link, toDiff, toFindings, toKernel, toLaunch, toRun } from "../lib/links";
import { shortener } from "../lib/names";
import { type Column, main, table, textual } from "../lib/table";
import { signatureOf } from "../parts/banner";
import { historyCards, historyOf } from "../parts/history";
import { type Point, pointsOf } from "../parts/history_plot";

async function namesView(search: string) {
  const { names, isCut } = await load("kernels", { search });
  const short = shortener(names, 100, (it) => it.name);
  const items = names.map(({ name, isEvent }) =>
    el("li.name", link(toKernel(null, name), short(name)), isEvent && badge("recorded")),
  );
  const none = search
    ? `No kernel has “${search}” in its name or signature.`
    : "The database has no kernels yet.";
  return {
    title: "Kernels",
    content: section(
      "kernels",
      "Kernels",
      muted("Choose one to follow it over time."),
      filters(textField("Name or signature", "search", "any part")),
      names.length > 0 ? el("ul.card.names", items) : notes(none),
      isCut && notes(`These are the first ${names.length}. Search to find the others.`),
    ),
  };
}

function pointTable(unit: string, points: Point[]): Content {
  const rows = points.map((point, index) => ({ ...point, before: points[index - 1]?.action })).reverse();
  type Row = (typeof rows)[number];
  const short = shortener(rows, 60, (it) => it.run.name);
  const name = ({ run }: Row) => el("span.name", link(toRun(run.name), short(run.name)));
  const links = ({ action, before }: Row) =>
    actions([toLaunch(action), "launch"], [toDiff(before, action), "diff with the run before"]);
  const columns: Column<Row>[] = [
    main("Run", ({ run }) => run.name, name),
    textual("Time (UTC)", ({ run }) => readableTime(run.time)),
    textual("Branch", ({ run }) => run.branch),
    { title: "Commit", style: "text", cell: ({ run }) => run.commit && el("code", shortCommit(run)) },
    { title: "Median", key: ({ value }) => value, cell: ({ value }) => quantity(value, unit) },
    { title: "", style: "text", cell: links },
  ];
  return table(columns, rows, { step: 15 });
}

function variants({ history, kernels }: KernelHistory, short: (label: string) => string): Content {
  const cards = historyCards(history, kernels.slice(1), ({ series, kind, signature, label }) =>
    link(hereWith({ launch: series.actions.at(-1), name: kind === "event" && signature }), short(label)),
  );
  const remark = muted("Other launch shapes, GPUs and instances");
  return kernels.length > 1 && section("variants", "Other variants", remark, cards);
}

function historyFilters({ metric, branch }: KernelHistory["choices"]) {
  const lengths = [30, 100, 300].map((count): [string, string] => [String(count), `The last ${count}`]);
  return filters(
    textField("Metric", "metric", "duration", metric),
    select("Branch", "branch", [["", "Main branch"], ...branch, ["*", "All"]]),
    select("Runs", "last", [["", "All"], ...lengths]),
  );
}

function historyContent(data: KernelHistory): Content {
  const { history, kernels } = data;
  const [kernel] = kernels;
  if (!kernel) return section("kernel", "History", null, historyFilters(data.choices), notes(...data.notes));
  const short = shortener(kernels, 100, (it) => it.label);
  const remark = muted("The median of each run. A click on a point opens its launch.");
  return [
    el(
      "section",
      { id: "kernel" },
      el(
        "div.heading",
        el("h2.name", short(kernel.label)),
        muted(dotted(kernel.device, kernel.shape)),
        actions([kernel.kind === "kernel" && toFindings({ kernel: kernel.name }), "Findings"]),
      ),
      kernel.signature !== kernel.label && signatureOf(kernel.signature),
      historyFilters(data.choices),
      el(
        "figure.card.large",
        el("figcaption.row", el("b", kernel.series.metric), remark),
        historyOf(history, kernel),
      ),
      notes(...data.notes),
    ),
    variants(data, short),
    section(
      "points",
      "Runs",
      muted("Newest first"),
      pointTable(kernel.series.unit, pointsOf(history, kernel.series)),
    ),
  ];
}

export async function kernelView({ name, launch, metric, branch, last, search }: Parameters) {
  if (!name && !launch) return namesView(search);
  try {
    const data = await load("history", { name, launch, metric, branch, last });
    return { title: data.kernels[0]?.name ?? name, content: historyContent(data) };
  } catch (error) {
    // The fields stay, so that a misspelt metric can be put right.
    return {
      title: name,
      content: section("kernel", "History", null, historyFilters({ metric: [], branch: [] }), failure(error)),
    };
  }
}
