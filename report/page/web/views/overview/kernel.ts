// One kernel of a comparison, as its card and its row in the table both show it.

import type { Kernel, Maybe, Overview } from "../../documents";
import { addressOf } from "../../lib/address";
import { load } from "../../lib/data";
import { badge, type Content, el, muted, part } from "../../lib/elements";
import { changeBetween, dotted, sentence, signedPercent } from "../../lib/format";
import { actions, link, namesOf, toDiff, toHistory, toLaunch, toSteps } from "../../lib/links";
import { shortener } from "../../lib/names";
import { bullets } from "../../parts/banner";
import { isCompiled } from "../../parts/comparison";
import { account } from "../../parts/explanation";
import { historyOf, pointsWithSides } from "../../parts/history";
import type { Point } from "../../parts/history_plot";
import { annotatedSource } from "../../parts/source";

export interface Row extends Kernel {
  shortLabel: string;
  /** One that has it. */
  run?: string;
  points: Point[];
}

export function rowsOf(data: Overview): Row[] {
  const short = shortener(data.kernels, 100, (it) => it.label);
  return data.kernels.map((kernel) => ({
    ...kernel,
    shortLabel: short(kernel.label),
    run: (kernel.in_candidate ? data.candidate : data.comparison?.baseline)?.newest?.name,
    points: pointsWithSides(data, kernel),
  }));
}

function historyAddress(kernel: Row) {
  return toHistory(namesOf(kernel, (kernel.in_candidate ?? kernel.in_baseline)?.action_id, kernel.run));
}

/** It leads to the kernel's history or, in a report, to its opened row. */
export function kernelLink(row: Row): Content {
  return link(historyAddress(row) || addressOf("", { open: row.key }), row.shortLabel);
}

/** JSON has no infinity, so a change from zero has only its two values. */
export function changeOf({ change, baseline, candidate }: Kernel): string {
  return change == null ? changeBetween(baseline, candidate) : signedPercent(change);
}

export function verdictBadges(
  { verdict, excuse, fails_gate }: { verdict: string; excuse: Maybe<string>; fails_gate: boolean },
  text = verdict,
): Content {
  return [
    badge(text, excuse ? "excused" : verdict),
    fails_gate && verdict !== "regressed" && badge("fails the gate", "regressed"),
  ];
}

export function placeAndActions({ comparison }: Overview, row: Row): Content {
  const [before, after] = [comparison && row.in_baseline?.action_id, row.in_candidate?.action_id];
  const noun = row.kind === "benchmark" ? "result" : isCompiled(row) ? "code" : "launch";
  const links = actions(
    [toLaunch(after), comparison ? `Candidate's ${noun}` : sentence(noun)],
    [toLaunch(before), `Baseline's ${noun}`],
    [toDiff(before, after), "Diff"],
    [historyAddress(row), "History"],
    [noun === "launch" && toSteps(after), "Tuning steps"],
  );
  return el("div.row", muted(dotted(row.device, row.shape)), links);
}

/** The reasons for a kernel's verdict and what moved with it, beside its history. */
export function accountOf({ comparison, history }: Overview, row: Row) {
  const { reasons, bottleneck, explanation, in_candidate } = row;
  const why = [
    comparison && part("Why", bullets(reasons)),
    bottleneck && part("Bottleneck", `${bottleneck.title}. ${bottleneck.sentence}`),
  ];
  const plot = row.points.length > 1 && part("History", historyOf(history, row));
  return account(explanation, in_candidate?.action_id, why, plot);
}

/** Gains in samples are those of the launch that was compared. */
export async function sourceOf({ in_candidate, explanation }: Row, id: number): Promise<Content> {
  const gains = id === in_candidate?.action_id ? explanation?.lines : [];
  return annotatedSource(id, await load("source", { id }), gains);
}
