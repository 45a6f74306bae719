// Starts the page: as a report if it holds its data, else as the explorer.

import { addressOf, here } from "./lib/address";
import { isReport, load, page } from "./lib/data";
import { byId, el, fill } from "./lib/elements";
import { show, type View } from "./lib/router";
import { diffView } from "./views/diff";
import { findingsView } from "./views/findings";
import { kernelView } from "./views/kernel";
import { launchView } from "./views/launch";
import { overview, sectionsOf } from "./views/overview";
import { runsView } from "./views/runs";
import { sqlView } from "./views/sql";
import { timelineView } from "./views/timeline";

const POLL_MS = 3000;

const views: Record<string, View> = {
  "": isReport ? () => overview({}) : runsView,
  compare: ({ baseline, candidate }) => overview({ baseline, candidate }),
  run: ({ name }) => overview({ run: name || "latest" }),
  kernel: kernelView,
  launch: launchView,
  diff: diffView,
  timeline: timelineView,
  findings: findingsView,
  sql: sqlView,
};

async function menu() {
  if (isReport) {
    return sectionsOf(await load("overview")).map((title) =>
      el("a", { href: `#${title.toLowerCase()}` }, title),
    );
  }
  return Object.entries({ "": "Runs", kernel: "Kernels", findings: "Findings", sql: "SQL" }).map(
    ([view, title]) =>
      el("a", { href: addressOf(view), ariaCurrent: view === here().view ? "page" : null }, title),
  );
}

function draw() {
  menu().then((links) => fill(byId("menu"), links));
  byId("refresh").hidden = true;
  show(views);
}

/** The list of runs follows the database. Any other view stays as it is being read, and offers to follow. */
async function watch(seen?: string) {
  const status = document.hidden && seen ? null : await load("status").catch(() => null);
  if (status && seen && status.revision !== seen) {
    if (here().view === "" && !document.activeElement?.matches("input:not([type]), select")) draw();
    else byId("refresh").hidden = false;
  }
  setTimeout(() => watch(status?.revision ?? seen), POLL_MS);
}

fill(byId("title"), el("a", { href: addressOf("") }, page.title));
fill(byId("version"), page.version);
byId("refresh").onclick = draw;
history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
draw();
if (!isReport) watch();
