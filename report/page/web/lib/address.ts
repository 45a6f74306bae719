// Every view has an address, "#/VIEW?NAME=VALUE&...", which holds all that is needed to show it again.

import type { Parameters } from "../documents";

export type Given = Record<string, string | number | false | null | undefined>;

/** Without those that are empty. */
export function parametersOf(given: Given): Parameters {
  const kept = Object.entries(given).filter(([, value]) => value || value === 0);
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}

export function addressOf(view: string, given: Given = {}): string {
  const query = new URLSearchParams(parametersOf(given)).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** A plain "#kernels" is a section of the first view. */
export function here(): { view: string; parameters: Parameters } {
  const found = location.hash.match(/^#\/([^?]*)\??(.*)/);
  if (!found) return { view: "", parameters: parametersOf({ at: location.hash.slice(1) }) };
  return { view: found[1], parameters: Object.fromEntries(new URLSearchParams(found[2])) };
}

/** This view's address, with some parameters changed. */
export function hereWith(changes: Given): string {
  const { view, parameters } = here();
  return addressOf(view, { ...parameters, at: null, ...changes });
}

/** Draws the view again. Its fields stay as they are. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}

export function go(address: string) {
  if (address === location.hash) redraw();
  else location.hash = address;
}

/** For a view's own fields: like going to the changed address, but nothing is written back into them. */
export function apply(changes: Given) {
  const address = hereWith(changes);
  if (address !== location.hash) history.pushState(null, "", address);
  redraw();
}

/** Records what a view has already changed in place, such as its order. Back skips it. */
export function remember(changes: Given) {
  history.replaceState(history.state, "", hereWith(changes));
  for (const link of document.querySelectorAll<HTMLAnchorElement>("a[data-changes]"))
    link.href = hereWith(JSON.parse(link.dataset.changes as string));
}
