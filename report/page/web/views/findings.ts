// Findings over history: when each problem came, and when it went.

import type { Finding, FindingHistory, Parameters, Run } from "../documents";
import { redraw, remember } from "../lib/address";
import { filters, select, textField } from "../lib/controls";
import { load } from "../lib/data";
import { bar, type Content, el, heading, muted, notes } from "../lib/elements";
import { runDetails } from "../lib/format";
import { link, toRun } from "../lib/links";
import type { Screen } from "../lib/router";
import { findingList, kernelShortener } from "../parts/findings";

function runLink(run: Run) {
  return el("span", { title: runDetails(run) }, link(toRun(run.name), run.name));
}

/** Its runs in words, and as a stretch of the database's whole time. */
function lifetime({ runs, firstTime, lastTime }: FindingHistory, finding: Finding): Content {
  const { first_seen, last_seen, fixed_in, status, device } = finding;
  if (first_seen == null || last_seen == null) return null;
  const [first, last] = [runs[first_seen], runs[last_seen]];
  const start = Date.parse(firstTime);
  const place = (run: Run) => (Date.parse(run.time) - start) / (Date.parse(lastTime) - start || 1);
  return el(
    "div.lifetime",
    muted(
      first === last ? ["Seen in ", runLink(first)] : ["Seen from ", runLink(first), " to ", runLink(last)],
      device && ` on ${device}`,
      fixed_in && ["; gone in ", runLink(runs[fixed_in])],
    ),
    el(
      "div.stack",
      { title: `From ${firstTime.slice(0, 10)} to ${lastTime.slice(0, 10)}` },
      bar(place(first), "before"),
      bar(place(last) - place(first), status === "fixed" ? "fixed" : "seen"),
    ),
  );
}

async function draw({ run, baseline, kernel, rule, type, limit }: Parameters) {
  const data = await load("findings", { run, baseline, kernel, rule, type, limit });
  const { findings, count } = data;
  const style = { nameOf: kernelShortener(findings), beside: (finding: Finding) => lifetime(data, finding) };
  const showMore = () => {
    remember({ limit: 2 * findings.length });
    redraw();
  };
  const body = [
    findings.length > 0 && el("div.card", findingList(findings, style, findings.length)),
    findings.length < count &&
      el("button.more", { onclick: showMore }, `Show more (${count - findings.length} left)`),
    notes(...data.notes),
  ];
  return { title: "Findings", body };
}

export function findingsView(): Screen {
  const frame = (_: HTMLElement, body: HTMLElement) => [
    heading("Findings", muted("Present problems first, then by time at stake")),
    filters(
      textField("Kernel", "kernel", "any; * is any text"),
      textField("Run", "run", "all of history", ["latest"]),
      textField("New and fixed since", "baseline", "a run"),
      textField("Rule", "rule", "any"),
      select("Type", "type", [["", "Any"], "optimization", "warning", "error", "ok"]),
    ),
    body,
  ];
  return { frame, draw };
}
