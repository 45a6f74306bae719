// What rules found, with the amounts of `profdb findings`.

import type { Finding, Findings, Maybe } from "../documents";
import { badge, type Content, el, muted, notes, prose, section, someOf } from "../lib/elements";
import { countOf, dotted, duration, percent, sentence } from "../lib/format";
import { actions, lineLink, nameLink, toKernel, toLaunch, toTimeline } from "../lib/links";
import { shortener } from "../lib/names";

const MOST_LINES = 6;

export function stake(detail: string, ns: Maybe<number>, isUpperBound: boolean) {
  const time = ns != null && el("strong", `${isUpperBound ? "up to " : ""}${duration(ns)} at stake`);
  return el("span.stake.last", muted(detail), time);
}

function estimateOf({ speedup, is_upper_bound, at_stake_ns, launches }: Finding): Content {
  const count = launches > 1 && countOf(launches, "launch", "launches");
  const share = speedup != null && `${percent(speedup / 100, 0)} of its time`;
  return stake(dotted(count, share), at_stake_ns, is_upper_bound > 0);
}

export interface FindingStyle {
  /** Shortens the kernel's name. Without it, the kernel is known from the context. */
  nameOf?: (kernel: string) => string;
  isOfOneLaunch?: boolean;
  /** Follows its links. */
  beside?: (finding: Finding) => Content;
}

function findingItem(finding: Finding, { nameOf, isOfOneLaunch, beside }: FindingStyle) {
  const { action_id: action, label: kernel, lines, caveat } = finding;
  const message = finding.pieces.map(({ text, url }) =>
    url ? el("a", { href: url, rel: "noreferrer" }, text) : text,
  );
  return el(
    "li.finding",
    el(
      "div.row",
      nameOf && kernel && nameLink(toKernel(action) || toLaunch(action), nameOf(kernel), kernel),
      el("b", { title: finding.rule }, finding.title),
      ["warning", "error"].includes(finding.type) && badge(finding.type),
      finding.status !== "open" && badge(finding.status),
      estimateOf(finding),
    ),
    el("p", message),
    el("p.caution", prose(sentence(caveat ?? ""))),
    el(
      "div.row.places",
      !isOfOneLaunch &&
        actions(
          [toLaunch(action), `launch ${action}`],
          [action == null && toTimeline(finding.run), "time breakdown"],
        ),
      lines.slice(0, MOST_LINES).map(({ file, line }) => lineLink(action, file, line)),
      lines.length > MOST_LINES && muted(`and ${lines.length - MOST_LINES} more`),
      beside?.(finding),
    ),
  );
}

export function findingList(findings: Finding[], style: FindingStyle, step = 8): Content {
  return someOf("ul.findings", findings, step, (finding) => findingItem(finding, style));
}

export function kernelShortener(findings: Finding[]) {
  return shortener(findings, 70, (it) => it.label ?? "");
}

export function findingsSection(
  { findings, count, notes: remarks }: Findings,
  style: FindingStyle,
  ...beside: Content[]
) {
  const hasAny = findings.length > 0;
  return section(
    "findings",
    "Findings",
    [hasAny && muted("Most time at stake first"), beside],
    hasAny && el("div.card", findingList(findings, style)),
    notes(count > findings.length ? `These are the first ${findings.length} of ${count}.` : "", ...remarks),
  );
}
