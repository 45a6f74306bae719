// The kernels and recorded steps that have a history.

import type { KernelList, Parameters } from "../documents";
import { textField, withFilters } from "../lib/controls";
import { load } from "../lib/data";
import { each, el, heading, muted, notes, section } from "../lib/elements";
import { duration, number } from "../lib/format";
import { link, nameLink, toHistory, toKernel, toRun } from "../lib/links";
import { shortener } from "../lib/names";
import type { Screen } from "../lib/router";
import { main, numeric, table, textual } from "../lib/table";

type Listed = KernelList["kernels"][number];

async function draw({ search }: Parameters) {
  const { kernels, events, isCut } = await load("kernels", { search });
  const short = shortener(kernels, 100, (it) => it.label);
  const columns = [
    main<Listed>(
      "Kernel",
      (it) => it.label,
      (it) => nameLink(toKernel(it.action), short(it.label), it.signature),
    ),
    textual<Listed>(
      "GPU",
      (it) => it.device,
      (it) => el("div.gpu", it.device),
    ),
    numeric<Listed>("Runs", (it) => it.runs, number),
    textual<Listed>(
      "Last seen in",
      (it) => it.run,
      (it) => el("div.gpu", link(toRun(it.run), it.run)),
    ),
    numeric<Listed>("Time there", (it) => it.totalNs || null, duration),
  ];
  const whenEmpty = search
    ? `No kernel has “${search}” in its name or signature.`
    : "The database has no kernels yet.";
  const recorded = each("ul.card.names", events, (name) => el("li.name", link(toHistory({ name }), name)));
  return {
    title: "Kernels",
    head: heading("Kernels", muted("Newest first. Choose one to follow it over time.")),
    body: [
      isCut && notes("There are more than these. Search to find the others."),
      (kernels.length > 0 || events.length === 0) && table(columns, kernels, { step: 50, isCut, whenEmpty }),
      events.length > 0 && section("recorded", "Recorded steps and values", null, recorded),
    ],
  };
}

export function kernelsView(): Screen {
  return { frame: withFilters(textField("Name or signature", "search", "any part")), draw };
}
