// Links between views. One that a report cannot follow is plain text, or is left out.

import type { Maybe, Subject } from "../documents";
import { addressOf, type Given, here, hereWith } from "./address";
import { canLoad, isReport } from "./data";
import { type Content, each, el } from "./elements";
import { fileAndLine } from "./format";

export type Address = string | false;

export function link(address: Address, ...content: Content[]): Content {
  return address ? el("a", { href: address }, content) : content;
}

/** To this view, with some parameters changed. It keeps up with what the view remembers later. */
export function changeLink(changes: Given, ...content: Content[]) {
  const element = el("a", { href: hereWith(changes) }, content);
  element.dataset.changes = JSON.stringify(changes, (_, value) => value ?? null);
  return element;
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

/** The history of the kernel that a launch is of: that instance, with that shape, on that GPU. */
export function toKernel(launch: Maybe<number> | undefined, more: Given = {}): Address {
  return !isReport && launch != null && addressOf("kernel", { launch, ...more });
}

/** What has no launches, such as an operator or a recorded step, goes by its name, details and a run. */
export function namesOf(
  { kind, signature, device, shape, nvtx_path }: Subject,
  launch: Maybe<number> | undefined,
  run?: string,
): Given {
  if (launch != null) return { launch };
  const by = kind === "operator" ? kind : kind === "module" && here().parameters.by;
  return {
    launch: null,
    name: signature,
    by,
    gpu: device ?? "none",
    shape: shape ?? "none",
    path: nvtx_path ?? "none",
    in: run ?? null,
  };
}

export function toHistory(given: Given): Address {
  return !isReport && addressOf("kernel", given);
}

export function toSteps(launch: Maybe<number> | undefined): Address {
  return !isReport && launch != null && addressOf("steps", { launch });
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

export function toOperators(run: Maybe<string>, more: Given = {}): Address {
  return !isReport && run != null && addressOf("operators", { run, ...more });
}

export function toFindings(given: Given): Address {
  return !isReport && addressOf("findings", given);
}

export function lineLink(launch: Maybe<number> | undefined, file: string, line: number): Content {
  const address = canLoad("source", { id: launch }) && toLaunch(launch, { tab: "source", file, line });
  return nameLink(address, fileAndLine(file, line), file);
}
