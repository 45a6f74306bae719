// Starts the page: as a report if it holds its data, else as the explorer.

import type { Documents } from "./documents";
import { addressOf, here, redraw } from "./lib/address";
import { ask, isReport, load, loads, page } from "./lib/data";
import { byId, el, fill } from "./lib/elements";
import { changeLink } from "./lib/links";
import { showProgress } from "./lib/progress";
import { show, type View } from "./lib/router";
import { benchmarksView } from "./views/benchmarks";
import { compiledView } from "./views/compiled";
import { diffView } from "./views/diff";
import { findingsView } from "./views/findings";
import { kernelView } from "./views/kernel";
import { kernelsView } from "./views/kernels";
import { launchView } from "./views/launch";
import { operatorsView } from "./views/operators";
import { compareView, reportView, runView, sectionsOf } from "./views/overview";
import { runsView } from "./views/runs";
import { sqlView } from "./views/sql";
import { stepsView } from "./views/steps";
import { timelineView } from "./views/timeline";

const POLL_MS = 3000;

const views: Record<string, View> = {
  "": isReport ? reportView : runsView,
  compare: compareView,
  run: runView,
  kernels: kernelsView,
  kernel: kernelView,
  launch: launchView,
  steps: stepsView,
  diff: diffView,
  timeline: timelineView,
  operators: operatorsView,
  benchmarks: benchmarksView,
  compiled: compiledView,
  findings: findingsView,
  sql: sqlView,
};

let status: Documents["status"] | undefined;

/** They are made once: a link that is replaced can lose a click. */
const menuLinks = Object.entries({
  "": "Runs",
  kernels: "Kernels",
  benchmarks: "Benchmarks",
  compiled: "Compiled",
  findings: "Findings",
  sql: "SQL",
}).map(([view, title]) => ({ view, link: el("a", { href: addressOf(view) }, title) }));

async function drawMenu() {
  if (isReport) {
    const titles = sectionsOf(await load("overview"));
    fill(
      byId("menu"),
      titles.map((title) => {
        const at = title.toLowerCase();
        return here().view === "" ? changeLink({ at }, title) : el("a", { href: `#${at}` }, title);
      }),
    );
    return;
  }
  for (const { view, link } of menuLinks) {
    link.hidden =
      (view === "benchmarks" && !status?.hasBenchmarks) || (view === "compiled" && !status?.hasCompiled);
    link.ariaCurrent = view === here().view ? "page" : null;
  }
}

function draw(isNewAddress: boolean) {
  drawMenu();
  byId("refresh").hidden = true;
  show(views, isNewAddress);
}

/** The list of runs follows the database. Any other view stays as it is being read, and offers to follow. */
async function watch() {
  const seen = status?.revision;
  if (!document.hidden || !seen) status = await ask("status").catch(() => status);
  if (status?.revision !== seen) drawMenu();
  if (seen && status?.revision !== seen) {
    if (here().view === "" && loads.size === 0) redraw();
    else byId("refresh").hidden = false;
  }
  setTimeout(watch, POLL_MS);
}

fill(byId("title"), el("a", { href: addressOf("") }, page.title));
fill(byId("version"), page.version);
byId("refresh").onclick = redraw;
history.scrollRestoration = "manual";
addEventListener("hashchange", () => draw(true));
addEventListener("redraw", () => draw(false));
draw(true);
if (!isReport) {
  fill(
    byId("menu"),
    menuLinks.map(({ link }) => link),
  );
  showProgress();
  watch();
}
