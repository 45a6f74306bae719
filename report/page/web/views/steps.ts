// The steps in which a kernel was tuned, each as `profdb tune` tells it.

import type { Parameters, Step } from "../documents";
import { load } from "../lib/data";
import { type Content, el, heading, muted, part, prose } from "../lib/elements";
import { dotted, duration, percent, runDetails, signedPercent } from "../lib/format";
import {
  actions,
  changeLink,
  lineLink,
  link,
  nameLink,
  toDiff,
  toKernel,
  toLaunch,
  toRun,
} from "../lib/links";
import { shortened } from "../lib/names";
import type { Screen } from "../lib/router";
import { bullets } from "../parts/banner";
import { historyPlot } from "../parts/history_plot";

function outcome({ previous, duration_ns, total_ns, isSame }: Step): Content {
  if (!previous) return [duration(duration_ns), " ", muted("first step")];
  const now = previous.is_of_all_launches ? `${duration(total_ns)} in all launches` : duration(duration_ns);
  const change = isSame
    ? muted("the same")
    : el(`b.${previous.change < 0 ? "improved" : "regressed"}`, signedPercent(previous.change));
  return [`${duration(previous.duration_ns)} → ${now} `, change];
}

function nextStep({ next, action_id }: Step): Content {
  if (!next) return null;
  const place = next.file != null && next.line != null && [" ", lineLink(action_id, next.file, next.line)];
  return part("To try next", el("p", el("b", next.title), place), el("p.muted", prose(next.advice)));
}

function card(step: Step) {
  const { run, kernel, action_id: action, limit, why, warnings } = step;
  return el(
    "article.card",
    el(
      "div.row",
      el("h3", link(toRun(run.name), run.name)),
      nameLink(toLaunch(action), shortened(kernel, 80), kernel),
      el("span.headline.last", outcome(step)),
    ),
    el(
      "div.row",
      muted(runDetails(run)),
      actions([toDiff(step.before, action), "Diff with the step before"]),
    ),
    el(
      "div.account",
      el("div.wide", warnings.length > 0 && part("Take care", el("div.caution", bullets(warnings)))),
      el(
        "div",
        why.length > 0 && part("What changed", bullets(why)),
        limit && part("Limit", dotted(limit.kind, `${limit.unit} at ${percent(limit.share, 0)} of its peak`)),
      ),
      el("div", nextStep(step)),
    ),
  );
}

async function draw({ launch }: Parameters) {
  const { steps } = await load("steps", { launch });
  const [newest, oldest] = [steps[0], steps[steps.length - 1]];
  // Where a step has split the work into more launches, only their total can be set beside the others.
  const time = steps.some((it) => it.previous?.is_of_all_launches) ? "total_ns" : "duration_ns";
  const points = steps
    .toReversed()
    .map((it) => ({ run: it.run, value: it[time] ?? 0, action: it.action_id }));
  const history = { metric: "duration", unit: "ns", lowerIsBetter: true, branch: "", runs: [] };
  const body = [
    heading(
      "Tuning steps",
      muted(`The time of the kernel's ${time === "total_ns" ? "launches" : "longest launch"} in each run`),
      actions([toKernel(newest.action_id), "History"]),
    ),
    points.length > 1 && el("figure.card", historyPlot(history, newest.kernel, points)),
    steps.map(card),
    oldest.before != null && el("p.pages", changeLink({ launch: oldest.before }, "Earlier steps →")),
  ];
  return { title: `Tuning steps of ${shortened(newest.kernel, 60)}`, body };
}

export function stepsView(): Screen {
  return { draw };
}
