// What is known of a run apart from its measurements.

import type { WholeRun } from "../documents";
import { addressOf } from "../lib/address";
import { badge, type Content, el, fact } from "../lib/elements";
import { runDetails } from "../lib/format";
import { actions, link, toRun } from "../lib/links";
import { banner } from "./banner";

export function tagsAndNote({ tags, note }: WholeRun): Content {
  return [
    tags.length > 0 &&
      el(
        "div.tags",
        tags.map((tag) => badge(tag, "tag")),
      ),
    note && el("div.note", note),
  ];
}

export function gpuFact({ devices }: WholeRun): Content {
  return devices.length > 0 && fact(devices.length > 1 ? "GPUs" : "GPU", devices.join(", "));
}

export function comparisonsOf(name: string): Content {
  return actions(
    [addressOf("compare", { candidate: `run:${name}` }), "Compare with the run before"],
    [addressOf("", { candidate: `run:${name}` }), "with another"],
  );
}

export function runBanner(title: string, run: WholeRun) {
  const facts = [
    fact("Run", link(toRun(run.name), run.name), [runDetails(run), tagsAndNote(run)]),
    gpuFact(run),
  ];
  return banner(
    run.problems.length > 0 ? "inconclusive" : "neutral",
    title,
    comparisonsOf(run.name),
    facts,
    run.problems,
  );
}
