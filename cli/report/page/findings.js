// What rules said about the candidate's kernels.

/** Only a global estimate is a share of the kernel's time. */
function timeAtStake(kernel, finding) {
  return finding.speedupType === "global" ? (kernel.compared.candidate.totalNs ?? 0) * finding.speedup / 100 : 0;
}

function estimateOf(kernel, finding) {
  if (finding.speedup == null) return null;
  const share = `${Math.round(finding.speedup)}%`;
  const time = timeAtStake(kernel, finding);
  return time > 0 ? `could save ${share}, ${quantity(time, "ns")}` : `${share} of one unit's work`;
}

function findingItem(kernel, finding, { named }) {
  const message = finding.message.map(({ text, url }) => (url ? el("a", { href: url, rel: "noreferrer" }, text) : text));
  return el("li.finding",
      el("div.row", named && el("span.name", kernel.label), el("b", finding.title),
         finding.type !== "optimization" && el(`span.badge.${finding.type}`, finding.type),
         el("span.muted.last", estimateOf(kernel, finding))),
      el("p", message));
}

function findingsSection() {
  const all = report.kernels
      .flatMap((kernel) => kernel.findings.map((finding) => [kernel, finding]))
      .sort((a, b) => timeAtStake(...b) - timeAtStake(...a));
  if (all.length === 0) {
    return [heading("Findings"), emptyNote("No rule has advice for the candidate. “profdb rules run” applies the built-in ones.")];
  }
  const list = el("ul.card.findings");
  const more = showSome(list, all, 8, ([kernel, finding]) => findingItem(kernel, finding, { named: true }));
  return [heading("Findings", el("span.muted", "Most time at stake first, by the rules' own estimates")), list, more];
}
