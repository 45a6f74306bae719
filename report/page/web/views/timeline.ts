// Where the time of a traced run went, as `profdb timeline` has it.

import type { DeviceTime, Parameters, Timeline } from "../documents";
import { isReport, load } from "../lib/data";
import { bar, type Content, each, el, heading, muted, notes, prose, section } from "../lib/elements";
import { countOf, dotted, duration, number, percent, quantity, sentence } from "../lib/format";
import { actions, changeLink, link, nameLink, toFindings, toKernel, toOperators, toRun } from "../lib/links";
import { shortener } from "../lib/names";
import type { Screen } from "../lib/router";
import { type Column, ifKnown, main, numeric, table, textual } from "../lib/table";
import { stake } from "../parts/findings";

/** They add up to the window. */
const SHARES = [
  ["compute", "Computing", "compute_ns"],
  ["communication", "Only communicating", "exposed_communication_ns"],
  ["copy", "Only copying", "exposed_copy_ns"],
  ["idle", "Idle", "idle_ns"],
] as const;

function breakdown(device: DeviceTime) {
  const shareOf = (ns: number) => ns / (device.window_ns || 1);
  const shown = SHARES.filter(([, , field]) => device[field] > 0);
  return el(
    "div.device",
    el(
      "div.row",
      el("b", device.label),
      muted(
        dotted(
          device.name ?? device.vendor,
          countOf(device.kernels, "kernel"),
          device.overlap_ns > 0 && `${duration(device.overlap_ns)} of different work overlapped`,
        ),
      ),
      el("span.last", `Busy for ${duration(device.busy_ns)} of ${duration(device.window_ns)}`),
    ),
    each("div.stack", shown, ([kind, , field]) => bar(shareOf(device[field]), kind)),
    each("div.row.legend", shown, ([kind, title, field]) => {
      const share = muted(` ${percent(shareOf(device[field]))}`);
      return el("span", el(`i.bar.${kind}`), `${title} `, el("b", duration(device[field])), share);
    }),
  );
}

function advice({ title, message, at_stake_ns, share }: Timeline["findings"][number]) {
  const estimate = share > 0 && stake(`${percent(share, 0)} of the run`, at_stake_ns, true);
  return el("li.finding", el("div.row", el("b", title), estimate), el("p", prose(message)));
}

type List = "kernels" | "idle" | "gaps" | "steps" | "ranges" | "collectives";

function listSection<L extends List>(
  data: Timeline,
  id: L,
  title: string,
  columns: Column<Timeline[L][number]>[],
): Content {
  const rows: Timeline[L][number][] = data[id];
  const isCut = data.cut.includes(id);
  const extent =
    isCut &&
    muted(`Only the ${rows.length} largest. `, !isReport && changeLink({ all: 1, at: id }, "Show all"));
  return (
    rows.length > 0 && section(id, title, extent, table(columns, rows, { sortName: id, step: 10, isCut }))
  );
}

function causeOf({ description, range }: Timeline["idle" | "gaps"][number]): string {
  return dotted(sentence(description), range && `in ${range}`);
}

function kernelsSection(data: Timeline) {
  type Row = Timeline["kernels"][number];
  const short = shortener(data.kernels, 80, (it) => it.label);
  const name = ({ label, action_id, ncu_command }: Row) => [
    nameLink(toKernel(action_id), short(label), label),
    ncu_command && el("details.muted", el("summary", "How to profile it"), el("code", ncu_command)),
  ];
  const profile = ({ profiled_in: run, profiled_device: gpu }: Row) =>
    run && [
      link(toRun(run), run),
      gpu && !data.devices.some((it) => it.name === gpu) && el("div.muted.gpu", `on ${gpu}`),
    ];
  return listSection(data, "kernels", "Kernels", [
    main("Kernel", (it) => it.label, name),
    numeric("Launches", (it) => it.launches, number),
    numeric("Total time", (it) => it.total_ns, duration),
    numeric("Share", (it) => it.share, percent),
    ...ifKnown<Row>(data.kernels, profile, { title: "Profiled in", style: "text", cell: profile }),
    ...ifKnown(
      data.kernels,
      (it) => it.bottleneck,
      textual("Bottleneck", (it) => it.bottleneck),
    ),
  ]);
}

function profileFindings({ kernels }: Timeline): Content {
  const rows = kernels.flatMap((kernel) => kernel.findings.map((finding) => ({ ...finding, kernel })));
  type Row = (typeof rows)[number];
  const short = shortener(kernels, 60, (it) => it.label);
  const title = ({ title, rule, kernel }: Row) =>
    link(toFindings({ run: kernel.profiled_in, kernel: kernel.name, rule }), title);
  const columns: Column<Row>[] = [
    main(
      "Kernel",
      (it) => it.kernel.label,
      (it) => nameLink(false, short(it.kernel.label), it.kernel.label),
    ),
    textual("Finding", (it) => it.title, title),
    numeric("At stake in this run", (it) => it.at_stake_ns, duration),
  ];
  const list = table(columns, rows, { sortName: "profiles", firstOrder: "-At stake in this run", step: 10 });
  return rows.length > 0 && section("profiles", "What was found in their profiles", null, list);
}

function collectivesSection(data: Timeline): Content {
  const rate = (value: number) => quantity(value, "byte/s");
  return listSection(data, "collectives", "Collectives", [
    main("Collective", (it) => it.name),
    {
      title: "Ranks",
      cell: (it) => `${it.traced_ranks}${it.group_size == null ? "" : ` of ${it.group_size}`}`,
    },
    numeric(
      "Size",
      (it) => it.bytes,
      (value) => quantity(value, "byte"),
    ),
    numeric("Count", (it) => it.count, number),
    numeric("Total time", (it) => it.total_ns, duration),
    { title: "Waiting", key: (it) => it.wait_ns, cell: (it) => duration(it.wait_ns) || muted("unknown") },
    numeric("Bandwidth", (it) => it.bytes_per_second, rate),
    numeric("On each link", (it) => it.bus_bytes_per_second, rate),
  ]);
}

async function draw({ run, all }: Parameters) {
  const data = await load("timeline", { run, all });
  const body = [
    heading(
      "Time breakdown",
      muted(`Of run ${data.run}`),
      actions([toRun(data.run), "The run's kernels"], [toOperators(data.run), "Operators and modules"]),
    ),
    data.devices.length > 0 && el("div.card", data.devices.map(breakdown)),
    notes(...data.notes.map(sentence)),
    data.findings.length > 0 &&
      section("findings", "Findings", null, el("ul.card.findings", data.findings.map(advice))),
    kernelsSection(data),
    profileFindings(data),
    collectivesSection(data),
    listSection(data, "idle", "Idle time, by cause", [
      main("Cause", causeOf),
      numeric("Gaps", (it) => it.gaps, number),
      numeric("Idle", (it) => it.idle_ns, duration),
    ]),
    listSection(data, "gaps", "Longest gaps", [
      main<Timeline["gaps"][number]>("Cause", causeOf, (it) => [
        causeOf(it),
        el("div.muted.name.clipped", `before ${it.next_work || "the step's end"}`),
      ]),
      textual("GPU", (it) => it.gpu),
      numeric("Begins after", (it) => it.sinceStartNs, duration),
      numeric("Length", (it) => it.duration_ns, duration),
    ]),
    listSection(data, "steps", "Steps", [
      main("Step", (it) =>
        dotted(it.name, it.rank != null ? `rank ${it.rank}` : it.pid != null && `pid ${it.pid}`),
      ),
      numeric("Count", (it) => it.count, number),
      numeric("Median", (it) => it.median_wall_ns, duration),
      numeric("Shortest", (it) => it.min_wall_ns, duration),
      numeric("Longest", (it) => it.max_wall_ns, duration),
      numeric("Median on the GPU", (it) => it.median_gpu_ns, duration),
    ]),
    listSection(data, "ranges", "Ranges", [
      main("Range", (it) => it.name),
      numeric("Count", (it) => it.count, number),
      numeric("Wall time", (it) => it.wall_ns, duration),
      numeric("GPU time", (it) => it.gpu_ns, duration),
      numeric("Launches", (it) => it.launches, number),
    ]),
  ];
  return { title: `Time breakdown of ${data.run}`, body };
}

export function timelineView(): Screen {
  return { draw };
}
