// The verdict, and a card for each kernel or total that it rests on.

import type { Overview, Side, Total, Verdict } from "../../documents";
import { addressOf, here } from "../../lib/address";
import { isReport } from "../../lib/data";
import { type Content, el, fact, muted, part, showSome } from "../../lib/elements";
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
import { actions, link, toRun, toTimeline } from "../../lib/links";
import { banner } from "../../parts/banner";
import { bullets } from "../../parts/explanation";
import { accountOf, changeOf, kernelActions, nameLink, type Row, verdictBadges } from "./kernel";

function sideFact(name: string, { description, runs }: Side) {
  const newest = runs.at(-1);
  return fact(
    name,
    link(newest != null && toRun(newest.name), description),
    newest && runDetails(description.includes(shortCommit(newest)) ? { ...newest, commit: "" } : newest),
  );
}

function timeFact({ kernelTime: { beforeNs, afterNs, launches }, tracedRun }: Overview): Content {
  const time = [beforeNs, afterNs].map(duration).filter(Boolean).join(" → ");
  return (
    afterNs > 0 &&
    fact("Time in kernels", time, [
      dotted(changeBetween(beforeNs, afterNs), countOf(launches, "launch", "launches")),
      " ",
      actions([toTimeline(tracedRun), "Time breakdown"]),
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
  const name = data.candidate.runs.at(-1)?.name;
  if (isReport || name == null) {
    return banner("neutral", "No baseline", "This page is of one run alone", [
      sideFact("Measured", data.candidate),
      timeFact(data),
    ]);
  }
  const compare = actions(
    [addressOf("compare", { candidate: `run:${name}` }), "Compare with the run before"],
    [addressOf("", { candidate: `run:${name}` }), "with another"],
  );
  const isAskedToCompare = here().view === "compare";
  return banner(
    "neutral",
    name,
    isAskedToCompare ? "No earlier run was found that has any of its kernels" : compare,
    [sideFact("Measured", data.candidate), timeFact(data)],
  );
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
      el("h3.name", { title: row.signature }, nameLink(row)),
      verdictBadges(row, verdictText),
      headline(verdict, [quantity(baseline, unit), quantity(candidate, unit)], changeOf(row), metric),
    ),
    el("div.row", muted(dotted(row.device, row.shape)), kernelActions(data, row)),
    accountOf(data, row),
  );
}

function totalCard(total: Total) {
  return el(
    "div.card",
    el(
      "div.row",
      el("h3", sentence(total.label)),
      verdictBadges(total),
      muted(total.device),
      headline(
        total.verdict,
        [total.baseline_ns, total.candidate_ns].map(duration),
        changeBetween(total.baseline_ns, total.candidate_ns),
      ),
    ),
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
  const cards = el("div");
  const more = showSome(cards, carded, 3, (row) => kernelCard(data, row));
  return el(
    "section",
    { id: "overview" },
    comparisonBanner(data, comparison),
    comparison.totals.map(totalCard),
    cards,
    more,
  );
}
