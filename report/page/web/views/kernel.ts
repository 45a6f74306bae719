// One kernel's history, in any metric.

import type { History, KernelHistory, Noise, Parameters, Series, Subject } from "../documents";
import { type Given, remember } from "../lib/address";
import { select, textField, withFilters } from "../lib/controls";
import { load } from "../lib/data";
import { badge, type Content, el, heading, muted, notes, section } from "../lib/elements";
import {
  dotted,
  launchShape,
  number,
  percent,
  quantity,
  readableTime,
  shortCommit,
  signedPercent,
  words,
} from "../lib/format";
import {
  actions,
  changeLink,
  link,
  namesOf,
  toDiff,
  toFindings,
  toLaunch,
  toRun,
  toSteps,
} from "../lib/links";
import { shortened, shortener } from "../lib/names";
import type { Drawn, Screen } from "../lib/router";
import { type Column, ifKnown, main, table, textual } from "../lib/table";
import { signatureOf } from "../parts/banner";
import { historyCards, historyOf } from "../parts/history";
import { gateText, type Point, pointsOf } from "../parts/history_plot";

function gateCell({ gate }: Point): Content {
  if (!gate) return null;
  const { build, own } = gate;
  return el(
    "span",
    { title: gateText(gate) },
    build.fails_gate ? badge("build failed", "regressed") : badge("build passed", "improved"),
    own &&
      muted(
        `${own.metric}: ${words(own.verdict)}`,
        typeof own.threshold === "number" && `, threshold ${percent(own.threshold)}`,
      ),
  );
}

function pointTable(unit: string, points: Point[]): Content {
  const rows = points.map((point, index) => ({ ...point, before: points[index - 1]?.action })).reverse();
  type Row = (typeof rows)[number];
  const short = shortener(rows, 60, (it) => it.run.name);
  const name = ({ run }: Row) => el("span.name", link(toRun(run.name), short(run.name)));
  const links = ({ action, before }: Row) =>
    actions([toLaunch(action), "details"], [toDiff(before, action), "diff with the run before"]);
  const columns: Column<Row>[] = [
    main("Run", ({ run }) => run.name, name),
    textual("Time (UTC)", ({ run }) => readableTime(run.time)),
    textual("Branch", ({ run }) => run.branch),
    { title: "Commit", style: "text", cell: ({ run }) => run.commit && el("code", shortCommit(run)) },
    { title: "Median", key: ({ value }) => value, cell: ({ value }) => quantity(value, unit) },
    ...ifKnown<Row>(rows, ({ gate }) => gate, { title: "Gate", style: "text", cell: gateCell }),
    { title: "", style: "text", cell: links },
  ];
  return table(columns, rows, { step: 15 });
}

function addressNames({ runs }: History, kernel: Subject & { series: Series }): Given {
  const { series } = kernel;
  return namesOf(kernel, series.actions.at(-1), runs[series.runs[series.runs.length - 1]].name);
}

function variants({ history, others }: KernelHistory): Content {
  const short = shortener(others, 100, (it) => it.label);
  const cards = historyCards(history, others, (it) => changeLink(addressNames(history, it), short(it.label)));
  const remark = muted("Other shapes, GPUs and instances");
  return others.length > 0 && section("variants", "Other variants", remark, cards);
}

function noiseText({ level, change, launches, threshold, source }: Noise, unit: string): string {
  if (level == null) {
    const counts = launches.map(number).join(" to ");
    return `In the newest run its launches went from ${counts}, so the gate judges their total time: ${signedPercent(change)}, where it allows ${percent(threshold)}.`;
  }
  const basis =
    source === "floors"
      ? "a floor, as the runs are too few or too steady to set it"
      : "measured on the runs before";
  return `Shaded: the gate allows the newest run ${percent(threshold)} around ${quantity(level, unit)}. That is ${basis}.`;
}

function headOf({ kernel, asked }: KernelHistory, name?: string): Content {
  const named = kernel ?? asked;
  if (!named) return heading(name ?? "History");
  const isKernel = kernel?.kind === "kernel";
  return [
    el(
      "div.heading",
      el("h2.name", shortened(named.label, 160)),
      muted(dotted(named.device, "shape" in named ? named.shape : launchShape(named))),
      actions(
        [isKernel && toFindings({ kernel: kernel.signature }), "Findings"],
        [
          isKernel && kernel.series.metric === "duration" && toSteps(kernel.series.actions.at(-1)),
          "Tuning steps",
        ],
      ),
    ),
    named.signature !== named.label && signatureOf(named.signature),
  ];
}

function bodyOf(data: KernelHistory): Content {
  const { history, kernel, noise, gates } = data;
  if (!kernel) {
    return [
      notes(`These runs have not measured the ${history.metric} of this variant.`, ...data.notes),
      variants(data),
    ];
  }
  const { metric, unit } = kernel.series;
  const points = pointsOf(history, kernel.series).map((it) => ({
    ...it,
    gate: Object.hasOwn(gates, it.run.name) ? gates[it.run.name] : undefined,
  }));
  return [
    el(
      "figure.card.large",
      { id: "history" },
      el("figcaption.row", el("b", metric), muted("The median of each run. A click on a point opens it.")),
      historyOf(history, { ...kernel, points, noise }),
      noise && el("p.muted.noise", noiseText(noise, unit)),
    ),
    notes(...data.notes),
    variants(data),
    section("points", "Runs", muted("Newest first"), pointTable(unit, points)),
  ];
}

async function draw(parameters: Parameters): Promise<Drawn> {
  const { name, launch, shape } = parameters;
  if (!name && !launch) {
    location.replace(location.hash.replace("kernel", "kernels"));
    return { title: "Kernels", body: null };
  }
  const data = await load("history", parameters);
  // A name can fit several variants, so the address is made to say which one this is.
  if (data.kernel && !launch)
    remember({ ...addressNames(data.history, data.kernel), ...(shape && { shape }) });
  return {
    title: data.kernel?.name ?? name,
    head: headOf(data, name),
    body: bodyOf(data),
    choices: data.choices,
  };
}

export function kernelView(): Screen {
  const lengths = [30, 100, 300].map((count): [string, string] => [String(count), `The last ${count}`]);
  const frame = withFilters(
    textField("Metric", "metric", "duration"),
    select("Branch", "branch", [
      ["", "Main, or else all"],
      ["*", "All"],
    ]),
    select("Runs", "last", [["", "All"], ...lengths]),
  );
  return { frame, draw };
}
