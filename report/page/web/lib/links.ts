// Links between views. One that a report cannot follow is plain text, or is left out.

import type { Maybe } from "../documents";
import { addressOf, type Given } from "./address";
import { canLoad, isReport } from "./data";
import { type Content, each, el } from "./elements";
import { fileAndLine } from "./format";

export type Address = string | false;

export function link(address: Address, ...content: Content[]): Content {
  return address ? el("a", { href: address }, content) : content;
}

/** A name that may have been shortened from `whole`. */
export function nameLink(address: Address, name: string, whole: string) {
  return el("span.name", { title: whole }, link(address, name));
}

/** A row of those links that lead somewhere. */
export function actions(...links: [Address, string][]): Content {
  const possible = links.filter(([address]) => address);
  return possible.length > 0 && each("span.actions", possible, ([address, text]) => link(address, text));
}

export function toRun(name: string): Address {
  return !isReport && addressOf("run", { name });
}

export function toComparison(baseline: string, candidate: string): Address {
  return !isReport && addressOf("compare", { baseline: `run:${baseline}`, candidate: `run:${candidate}` });
}

/** The history of the kernel that a launch is of or, without one, of a name. */
export function toKernel(launch: Maybe<number> | undefined, name: string, more: Given = {}): Address {
  return !isReport && addressOf("kernel", { ...(launch == null ? { name } : { launch }), ...more });
}

export function toLaunch(id: Maybe<number> | undefined, more: Given = {}): Address {
  return id != null && canLoad("launch", { id }) && addressOf("launch", { id, ...more });
}

export function toDiff(baseline: Maybe<number> | undefined, candidate: Maybe<number> | undefined): Address {
  const pair = { baseline, candidate };
  return baseline != null && candidate != null && canLoad("diff", pair) && addressOf("diff", pair);
}

export function toTimeline(run: Maybe<string>): Address {
  return run != null && canLoad("timeline", { run }) && addressOf("timeline", { run });
}

export function toFindings(given: Given): Address {
  return !isReport && addressOf("findings", given);
}

export function lineLink(launch: Maybe<number> | undefined, file: string, line: number): Content {
  const address = canLoad("source", { id: launch }) && toLaunch(launch, { tab: "source", file, line });
  return nameLink(address, fileAndLine(file, line), file);
}
