// Where views get their data: from the server, or in a report from the page itself.

import type { Documents, Embedded } from "../documents";
import { type Given, parametersOf } from "./address";
import { byId } from "./elements";

export const page: Embedded = JSON.parse(byId("data").textContent);
export const isReport = page.documents != null;

function keyOf(name: string, given: Given): string {
  return JSON.stringify([name, Object.entries(parametersOf(given)).sort()]);
}

const embedded = new Map(page.documents?.map((it) => [keyOf(it.name, it.parameters), it.content]));
if (isReport) embedded.set(keyOf("overview", {}), page);

export function canLoad(name: keyof Documents, given: Given = {}): boolean {
  return !isReport || embedded.has(keyOf(name, given));
}

interface Load {
  name: keyof Documents;
  since: number;
  request: AbortController;
}

/** What the server is working on, oldest first. */
export const loads = new Set<Load>();

const DROPPED = Symbol();

export function stopLoads() {
  for (const { request } of loads) request.abort(new Error("Stopped."));
}

/** Gives up what an earlier drawing still waits for; that never goes on. A download is left to finish. */
export function dropLoads() {
  for (const { name, request } of loads) if (name !== "csv") request.abort(DROPPED);
}

/** A link that is replaced while it is held down loses its click, so an answer waits for that, briefly. */
let clickEnded = Promise.resolve();
addEventListener("pointerdown", () => {
  clickEnded = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 300);
  });
});

export async function ask<N extends keyof Documents>(
  name: N,
  given: Given = {},
  signal?: AbortSignal,
): Promise<Documents[N]> {
  // An empty parameter is sent too, as to the SQL console it means NULL.
  const blank = Object.fromEntries(Object.keys(given).map((parameter) => [parameter, ""]));
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...blank, ...parametersOf(given) }),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is “profdb serve” still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Like ask(), for a view: the reader sees that it takes time, and can stop it. */
export async function load<N extends keyof Documents>(name: N, given: Given = {}): Promise<Documents[N]> {
  if (!canLoad(name, given))
    throw new Error("This report does not hold that. “profdb serve” shows all of a database.");
  if (isReport) return embedded.get(keyOf(name, given)) as Documents[N];

  const own = { name, since: performance.now(), request: new AbortController() };
  const { signal } = own.request;
  loads.add(own);
  const answer = ask(name, given, signal);
  await answer.catch(() => null);
  await clickEnded;
  loads.delete(own);
  if (signal.reason === DROPPED) return new Promise(() => {});
  signal.throwIfAborted();
  return answer;
}
