// The verdict, and a card for each kernel or total that it rests on.

import type { Overview, Side, Total, Verdict } from "../../documents";
import { addressOf, here } from "../../lib/address";
import { isReport } from "../../lib/data";
import { type Content, el, fact, muted, part, someOf } from "../../lib/elements";
import {
  changeBetween,
  countOf,
  dotted,
  duration,
  quantity,
  runDetails,
  sentence,
  shortCommit,
  words,
} from "../../lib/format";
import { actions, link, toOperators, toRun, toTimeline } from "../../lib/links";
import { banner, bullets } from "../../parts/banner";
import { isCompiled } from "../../parts/comparison";
import { comparisonsOf, gpuFact, tagsAndNote } from "../../parts/run";
import { accountOf, changeOf, kernelLink, placeAndActions, type Row, verdictBadges } from "./kernel";

function sideFact(name: string, { description, newest }: Side) {
  return fact(
    name,
    link(newest != null && toRun(newest.name), description),
    newest && [
      runDetails(description.includes(shortCommit(newest)) ? { ...newest, commit: "" } : newest),
      tagsAndNote(newest),
    ],
  );
}

function timeFact({ kernelTime: { beforeNs, afterNs, launches }, tracedRun }: Overview): Content {
  const time = [beforeNs, afterNs].map(duration).filter(Boolean).join(" → ");
  return (
    afterNs > 0 &&
    fact("Time in kernels", time, [
      dotted(changeBetween(beforeNs, afterNs), launches != null && countOf(launches, "launch", "launches")),
      " ",
      actions([toTimeline(tracedRun), "Time breakdown"], [toOperators(tracedRun), "Operators"]),
    ])
  );
}

function comparisonBanner(
  data: Overview,
  { verdict, fails_gate, summary, baseline, obstacles, notes }: Verdict,
) {
  const fails = fails_gate && obstacles.length === 0;
  const failsOtherwise = fails && verdict !== "regressed";
  return banner(
    fails ? "regressed" : verdict,
    failsOtherwise ? "Fails the gate" : sentence(words(verdict)),
    summary,
    [sideFact("Baseline", baseline), sideFact("Candidate", data.candidate), timeFact(data)],
    [...obstacles, ...notes],
  );
}

function runBanner(data: Overview) {
  const run = data.candidate.newest;
  const facts = [sideFact("Measured", data.candidate), run && gpuFact(run), timeFact(data)];
  const tone = run?.problems.length ? "inconclusive" : "neutral";
  if (isReport || !run)
    return banner(tone, "No baseline", "This page is of one run alone", facts, run?.problems);
  const lack = here().view === "compare" && "No earlier run was found that has any of its kernels";
  const lists = actions(
    [
      data.kernels.some((it) => it.kind === "benchmark") && addressOf("benchmarks", { run: run.name }),
      "Its benchmarks",
    ],
    [data.kernels.some(isCompiled) && addressOf("compiled", { run: run.name }), "Its compiled kernels"],
  );
  return banner(tone, run.name, [el("div", lack || comparisonsOf(run.name)), lists], facts, run.problems);
}

function headline(verdict: string, values: string[], change: string, metric = "duration") {
  return el(
    "span.headline.last",
    metric !== "duration" && `${metric}: `,
    values.filter(Boolean).join(" → "),
    " ",
    el(`b.${verdict}`, change),
  );
}

function kernelCard(data: Overview, row: Row) {
  const { verdict, verdictText, metric, unit, baseline, candidate } = row;
  return el(
    "article.card",
    el(
      "div.row",
      el("h3.name", { title: row.signature }, kernelLink(row)),
      verdictBadges(row, verdictText),
      headline(verdict, [quantity(baseline, unit), quantity(candidate, unit)], changeOf(row), metric),
    ),
    placeAndActions(data, row),
    accountOf(data, row),
  );
}

function totalCard(total: Total) {
  const { label, device, verdict, baseline_ns: before, candidate_ns: after } = total;
  const times = headline(verdict, [before, after].map(duration), changeBetween(before, after));
  return el(
    "div.card",
    el("div.row", el("h3", sentence(label)), verdictBadges(total), muted(device), times),
    part("Why", bullets(total.reasons)),
  );
}

/** Added and removed kernels speak for themselves in the table, unless they fail the gate. */
function deservesCard({ verdict, fails_gate, isRemarkable }: Row, overall: string): boolean {
  if (fails_gate || verdict === "regressed" || verdict === "improved") return true;
  return verdict === "inconclusive" && (isRemarkable || overall === verdict);
}

export function verdictSection(data: Overview, rows: Row[]) {
  const { comparison } = data;
  if (!comparison) return el("section", { id: "overview" }, runBanner(data));
  const carded = rows
    .filter((row) => deservesCard(row, comparison.verdict))
    .sort((a, b) => Number(b.fails_gate) - Number(a.fails_gate));
  const cards = [comparison.totals.map(totalCard), someOf("div", carded, 3, (row) => kernelCard(data, row))];
  return el("section", { id: "overview" }, comparisonBanner(data, comparison), cards);
}
