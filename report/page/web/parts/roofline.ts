// The roofline section, of a run's kernels or of one launch.

import { chooser } from "../lib/chooser";
import { el, muted, notes, section } from "../lib/elements";
import { dotted } from "../lib/format";
import { shortened } from "../lib/names";
import { rooflinePlot } from "./roofline_plot";
import { describePoint, type Placed, rooflinePoints } from "./roofline_points";

function caption(measured: Placed[], placed: Placed[]): string {
  if (measured.length === 1) return rooflinePoints(placed).map(describePoint).join("; ");
  const listed = (reason: string, isCounted: boolean) => {
    const absent = measured.filter((it) => !placed.includes(it) && it.roofline?.isCounted === isCounted);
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
    return section("roofline", "Roofline", null, notes(measured.length > 0 ? noPlace : whyNone));
  }
  const devices = [...new Set(placed.map(({ device }) => device))];
  const { list, shown } = chooser(
    "roofline",
    devices,
    (device) => device || "Unknown GPU",
    (device) => rooflinePlot(placed.filter((kernel) => kernel.device === device)),
  );
  return section(
    "roofline",
    "Roofline",
    devices.length > 1 ? list : muted(dotted("Of device memory", devices[0])),
    el("figure.card", shown, el("figcaption.muted", caption(measured, placed))),
  );
}
