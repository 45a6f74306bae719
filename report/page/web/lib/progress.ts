// Says what the server is doing once that takes a while, and offers to stop it.

import type { Documents } from "../documents";
import { loads, stopLoads } from "./data";
import { byId, fill } from "./elements";

const PATIENCE_MS = 400;

const DOING: Partial<Record<keyof Documents, string>> = {
  query: "Running the query",
  csv: "Writing the CSV file",
  sass: "Disassembling",
  diff: "Setting the launches side by side",
  overview: "Comparing",
  steps: "Going through the steps",
};

export function showProgress() {
  byId("stop").onclick = stopLoads;
  setInterval(() => {
    const [oldest] = loads;
    const waited = oldest ? performance.now() - oldest.since : 0;
    byId("progress").hidden = waited < PATIENCE_MS;
    if (oldest) fill(byId("doing"), `${DOING[oldest.name] ?? "Reading"}… ${(waited / 1000).toFixed(1)} s`);
  }, 100);
}
