// Findings over history: when each problem came, and when it went.

import type { Finding, FindingHistory, Parameters, Run } from "../documents";
import { type Given, remember } from "../lib/address";
import { filters, textField } from "../lib/controls";
import { load } from "../lib/data";
import { bar, type Content, el, fillLater, muted, notes, section } from "../lib/elements";
import { runDetails } from "../lib/format";
import { link, toRun } from "../lib/links";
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

async function listOf(parameters: Given, shown: HTMLElement): Promise<Content> {
  const data = await load("findings", parameters);
  const { findings, count } = data;
  const style = { nameOf: kernelShortener(findings), beside: (finding: Finding) => lifetime(data, finding) };
  const showMore = () => {
    const limit = 2 * findings.length;
    remember({ limit });
    fillLater(shown, listOf({ ...parameters, limit }, shown));
  };
  return [
    findings.length > 0 && el("div.card", findingList(findings, style, findings.length)),
    findings.length < count &&
      el("button.more", { onclick: showMore }, `Show more (${count - findings.length} left)`),
    notes(...data.notes),
  ];
}

export async function findingsView({ run, baseline, kernel, limit }: Parameters) {
  const list = el("div");
  await fillLater(list, listOf({ run, baseline, kernel, limit }, list));
  return {
    title: "Findings",
    content: section(
      "findings",
      "Findings",
      muted("Present problems first, then by time at stake"),
      filters(
        textField("Kernel", "kernel", "any; * is any text"),
        textField("Run", "run", "all of history", ["latest"]),
        textField("New and fixed since", "baseline", "a run"),
      ),
      list,
    ),
  };
}
