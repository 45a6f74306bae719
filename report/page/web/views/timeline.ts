// Where the time of a traced run went, as `profdb timeline` has it.

import type { DeviceTime, Parameters, Timeline } from "../documents";
import { load } from "../lib/data";
import { bar, type Content, each, el, muted, notes, prose, section } from "../lib/elements";
import { countOf, dotted, duration, number, percent, sentence } from "../lib/format";
import { actions, link, nameLink, toKernel, toRun } from "../lib/links";
import { shortener } from "../lib/names";
import { type Column, main, numeric, table } from "../lib/table";
import { stake } from "../parts/findings";

/** The share of the span from which a kernel that was never profiled gets the command for it. */
const WORTH_PROFILING = 0.01;

/** They add up to the span. */
const SHARES = [
  ["compute", "Computing", "compute_ns"],
  ["communication", "Only communicating", "exposed_communication_ns"],
  ["copy", "Only copying", "exposed_copy_ns"],
  ["idle", "Idle", "idle_ns"],
] as const;

function breakdown(device: DeviceTime) {
  const shareOf = (ns: number) => ns / (device.span_ns || 1);
  const shown = SHARES.filter(([, , field]) => device[field] > 0);
  return el(
    "div.device",
    el(
      "div.row",
      el("b", device.label),
      muted(dotted(device.name, countOf(device.kernels, "kernel"))),
      el("span.last", `Busy for ${duration(device.busy_ns)} of ${duration(device.span_ns)}`),
    ),
    each("div.stack", shown, ([kind, , field]) => bar(shareOf(device[field]), kind)),
    each("div.row.legend", shown, ([kind, title, field]) => {
      const share = muted(` ${percent(shareOf(device[field]))}`);
      return el("span", el(`i.bar.${kind}`), `${title} `, el("b", duration(device[field])), share);
    }),
  );
}

function advice({ title, message, at_stake_ns, share }: Timeline["findings"][number]) {
  const estimate = share > 0 && stake(`${percent(share, 0)} of the span`, at_stake_ns, true);
  return el("li.finding", el("div.row", el("b", title), estimate), el("p", prose(message)));
}

function listSection<Row>(id: string, title: string, rows: Row[], columns: Column<Row>[]): Content {
  return rows.length > 0 && section(id, title, null, table(columns, rows, { sortName: id, step: 10 }));
}

function causeOf({ description, range }: Timeline["idle" | "gaps"][number]): string {
  return dotted(sentence(description), range && `in ${range}`);
}

function kernelsSection({ kernels }: Timeline) {
  const short = shortener(kernels, 80, (it) => it.label);
  const name = ({ label, stable_name, share, ncu_command }: Timeline["kernels"][number]) => [
    nameLink(toKernel(null, stable_name), short(label), label),
    share >= WORTH_PROFILING &&
      ncu_command &&
      el("details.muted", el("summary", "How to profile it"), el("code", ncu_command)),
  ];
  return listSection("kernels", "Kernels", kernels, [
    main("Kernel", (it) => it.label, name),
    numeric("Launches", (it) => it.launches, number),
    numeric("Total time", (it) => it.total_ns, duration),
    numeric("Share", (it) => it.share, percent),
    {
      title: "Profiled in",
      style: "text",
      cell: ({ profiled_in: run }) => (run ? link(toRun(run), run) : muted("not profiled")),
    },
  ]);
}

export async function timelineView({ run }: Parameters) {
  const data = await load("timeline", { run });
  const content = [
    section(
      "timeline",
      "Time breakdown",
      [muted(`Of run ${data.run}`), actions([toRun(data.run), "The run's kernels"])],
      data.devices.length > 0 && el("div.card", data.devices.map(breakdown)),
      notes(...data.notes.map(sentence)),
    ),
    data.findings.length > 0 &&
      section("findings", "Findings", null, el("ul.card.findings", data.findings.map(advice))),
    kernelsSection(data),
    listSection("idle", "Idle time, by cause", data.idle, [
      main("Cause", causeOf),
      numeric("Gaps", (it) => it.gaps, number),
      numeric("Idle", (it) => it.idle_ns, duration),
    ]),
    listSection("gaps", "Longest gaps", data.gaps, [
      main<Timeline["gaps"][number]>("Cause", causeOf, (it) => [
        causeOf(it),
        el("div.muted.name.clipped", `before ${it.next_work}`),
      ]),
      numeric("Start", (it) => it.start_ns, duration),
      numeric("Length", (it) => it.duration_ns, duration),
    ]),
    listSection("steps", "Steps", data.steps, [
      main("Step", (it) => dotted(it.name, it.rank != null && `rank ${it.rank}`)),
      numeric("Count", (it) => it.count, number),
      numeric("Median", (it) => it.median_wall_ns, duration),
      numeric("Longest", (it) => it.max_wall_ns, duration),
      numeric("Median on the GPU", (it) => it.median_gpu_ns, duration),
    ]),
    listSection("ranges", "Ranges", data.ranges, [
      main("Range", (it) => it.name),
      numeric("Count", (it) => it.count, number),
      numeric("Wall time", (it) => it.wall_ns, duration),
      numeric("GPU time", (it) => it.gpu_ns, duration),
      numeric("Launches", (it) => it.launches, number),
    ]),
  ];
  return { title: `Time breakdown of ${data.run}`, content };
}
