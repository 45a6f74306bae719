// Two sides of a comparison, or one run: all that a report shows.

import type { Kernel, Overview } from "../../documents";
import type { Given } from "../../lib/address";
import { chooser } from "../../lib/chooser";
import { select, textField, withFilters } from "../../lib/controls";
import { load } from "../../lib/data";
import { el, muted, notes, section } from "../../lib/elements";
import { countOf, dotted, duration, sentence } from "../../lib/format";
import { actions, toFindings, toTimeline } from "../../lib/links";
import type { Screen } from "../../lib/router";
import { isCompiled } from "../../parts/comparison";
import { findingsSection, kernelShortener } from "../../parts/findings";
import { historyCards } from "../../parts/history";
import { sizeOf } from "../../parts/history_plot";
import { rooflineSection } from "../../parts/roofline";
import { sweepChooser } from "../../parts/sweeps";
import { kernelLink, type Row, rowsOf, sourceOf } from "./kernel";
import { kernelsSection } from "./kernel_table";
import { operatorsSection } from "./operators";
import { verdictSection } from "./verdict";

function largestChange({ series, verdict, change }: Kernel): number {
  const judged = verdict === "unchanged" ? 0 : change;
  return Math.max(
    Math.abs(series?.unconfirmed ?? 0),
    Math.abs(judged ?? 0),
    ...(series?.changes.map(sizeOf) ?? []),
  );
}

function historySection({ history }: Overview, rows: Row[]) {
  const plotted = rows
    .filter(({ points }) => points.length > 1)
    .sort((a, b) => largestChange(b) - largestChange(a));
  if (plotted.length === 0)
    return section("history", "History", null, notes("No kernel was measured in more than one run."));
  const cards = historyCards(history, plotted, kernelLink);
  const metrics = new Set(plotted.map(({ series }) => series?.metric ?? history.metric));
  const scope = `${sentence(metrics.size === 1 ? [...metrics][0] : "results")} over ${countOf(history.runs.length, "run")}${history.branch && ` of ${history.branch}`}`;
  return section("history", "History", muted(`${scope}, largest change first`), cards);
}

function sourceSection({ whyNoSource }: Overview, rows: Row[]) {
  const launches = rows.flatMap((row) => row.sources.map((source) => ({ row, ...source })));
  if (launches.length === 0) return section("source", "Source", null, notes(whyNoSource));
  const { list, shown } = chooser(
    "source",
    launches,
    ({ row, action, durationNs }) => ({
      key: String(action),
      label: dotted(row.shortLabel, `launch ${action}`, duration(durationNs)),
    }),
    ({ row, action }) => sourceOf(row, action),
  );
  return section("source", "Source", list, shown);
}

/** Operators, benchmarks and compiled code have nothing for the last three. */
export function sectionsOf({ kernels, findings }: Overview): string[] {
  const wasProfiled =
    kernels.length === 0 || kernels.some((it) => ["kernel", "event"].includes(it.kind) && !isCompiled(it));
  const rest = wasProfiled ? ["Roofline", "Findings", "Source"] : findings.count > 0 ? ["Findings"] : [];
  return ["Overview", "Kernels", "History", ...rest];
}

async function overview(sides: Given) {
  const data = await load("overview", sides);
  const rows = rowsOf(data);
  const [run, baseline] = [data.candidate, data.comparison?.baseline].map((side) => side?.runs.at(-1)?.name);
  const sections = sectionsOf(data);
  const sweep = sweepChooser("sweep", rows, data.comparison != null);
  const moreFindings = actions(
    [toTimeline(data.tracedRun), "Time breakdown"],
    [
      baseline != null && run != null && data.findings.count > 0 && toFindings({ run, baseline }),
      "New and fixed",
    ],
  );
  return {
    title: data.candidate.description,
    body: [
      verdictSection(data, rows),
      operatorsSection(data),
      kernelsSection(data, rows),
      sweep && section("sweeps", "Sweeps", sweep.list, sweep.figure),
      historySection(data, rows),
      sections.includes("Roofline") && rooflineSection(rows, data.whyNoRoofline),
      sections.includes("Findings") &&
        findingsSection(data.findings, { nameOf: kernelShortener(data.findings.findings) }, moreFindings),
      sections.includes("Source") && sourceSection(data, rows),
      el("p.muted", { id: "omissions" }, data.omissions.join(" ")),
    ],
    choices: { allow: data.comparison?.obstacleKinds ?? [] },
  };
}

export function reportView(): Screen {
  return { draw: () => overview({}) };
}

export function runView(): Screen {
  return { draw: ({ name }) => overview({ run: name || "latest" }) };
}

export function compareView(): Screen {
  const frame = withFilters(
    textField("Baseline", "baseline", "the run before"),
    textField("Candidate", "candidate", "the newest run"),
    select("By", "by", [["", "kernel"], "operator", "module", "class"]),
    select("Allow", "allow", [["", "no obstacle"], "everything"]),
  );
  return {
    frame,
    draw: ({ baseline, candidate, by, allow }) => overview({ baseline, candidate, by, allow }),
  };
}
