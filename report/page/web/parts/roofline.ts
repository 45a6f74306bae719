// The roofline section, of a run's kernels or of one launch.

import { chooser } from "../lib/chooser";
import { each, el, muted, notes, prose, section } from "../lib/elements";
import { dotted } from "../lib/format";
import { shortened, shortener } from "../lib/names";
import { rooflinePlot } from "./roofline_plot";
import { describePoint, type Placed, rooflinePoints } from "./roofline_points";

const MOST_DESCRIBED = 6;

/** Each point in words, where they are few. */
function descriptions(placed: Placed[]): string[] {
  const short = shortener(placed, 50, (it) => it.label);
  const points = [...rooflinePoints(placed), ...(placed.length === 1 ? rooflinePoints(placed, true) : [])];
  if (points.length > MOST_DESCRIBED)
    return ["A dotted line leads from each point to the roof that applies to it."];
  return points.map((it) => dotted(placed.length > 1 && short(it.kernel.label), describePoint(it)));
}

function whyNoRoofs(placed: Placed[]): string {
  const unknown = placed.flatMap(({ roofline }) => [
    ...(roofline?.bandwidth ? [] : ["device memory"]),
    ...(roofline?.points.filter(({ peak }) => peak === 0).map(({ pipe }) => `the ${pipe} pipe`) ?? []),
  ]);
  if (unknown.length === 0) return "";
  return `Roofs are missing, as the file lacks the peak rate of ${[...new Set(unknown)].join(" and of ")}. A report (.ncu-rep) of \`ncu --set full\` has the peaks.`;
}

function whatIsUncounted(kernels: Placed[]): string {
  const pipes = [...new Set(kernels.flatMap(({ roofline }) => roofline?.uncounted ?? []))];
  return pipes.length > 0
    ? `The ${pipes.join(" and the ")} pipe was busy, but the report does not count its operations.`
    : "";
}

function absences(measured: Placed[], placed: Placed[]): string {
  const listed = (reason: string, isCounted: boolean) => {
    const absent = measured.filter(
      (it) => !placed.includes(it) && (it.roofline?.uncounted.length === 0) === isCounted,
    );
    const labels = absent.map(({ label }) => label).join(", ");
    return absent.length > 0 && `Not shown, ${reason}: ${shortened(labels, 300)}`;
  };
  return dotted(
    listed("having no such arithmetic or no traffic", true),
    listed("having work that cannot be counted", false),
  );
}

export function rooflineSection(kernels: Placed[], whyNone: string) {
  const measured = kernels.filter(({ roofline }) => roofline);
  const placed = measured.filter(({ roofline }) => roofline?.points.length);
  if (placed.length === 0) {
    const noPlace =
      "Nothing has a place on it: that takes counted floating-point or tensor work, and device memory traffic.";
    return section(
      "roofline",
      "Roofline",
      null,
      notes(measured.length > 0 ? noPlace : whyNone, whatIsUncounted(measured)),
    );
  }
  const devices = [...new Set(placed.map(({ device }) => device))];
  const { list, shown } = chooser(
    "roofline",
    devices,
    (device) => ({ key: device ?? "", label: device || "Unknown GPU" }),
    (device) => {
      const own = placed.filter((kernel) => kernel.device === device);
      const lines = [...descriptions(own), whyNoRoofs(own), whatIsUncounted(own), absences(measured, placed)];
      return [
        rooflinePlot(own),
        each("figcaption.muted", lines.filter(Boolean), (line) => el("p", prose(line))),
      ];
    },
  );
  return section(
    "roofline",
    "Roofline",
    devices.length > 1 ? list : muted(dotted("Of device memory", devices[0])),
    el("figure.card", shown),
  );
}
