// The operators that have most of a traced run's change.

import type { Overview, Verdict } from "../../documents";
import { type Content, el, muted, section } from "../../lib/elements";
import { dotted, duration } from "../../lib/format";
import { actions, toOperators } from "../../lib/links";
import { type Column, main, numeric, table, textual } from "../../lib/table";

type Row = Verdict["operators"][number];

export function operatorsSection({ comparison, tracedRun }: Overview): Content {
  if (!comparison?.operators.length) return null;
  const name = (it: Row) => [
    el("span.name", it.operator),
    muted(it.briefShapes),
    el("div.muted.name", dotted(it.module, it.source)),
  ];
  const columns: Column<Row>[] = [
    main("Operator", (it) => it.operator, name),
    numeric("Baseline", (it) => it.baseline_ns, duration),
    numeric("Candidate", (it) => it.candidate_ns, duration),
    textual("What changed", (it) => it.what),
  ];
  const all = actions([
    toOperators(tracedRun, { baseline: `run:${comparison.baseline.newest?.name}` }),
    "All, side by side",
  ]);
  return section(
    "operators",
    "The operators that changed most",
    all,
    table(columns, comparison.operators, { isCut: true }),
  );
}
