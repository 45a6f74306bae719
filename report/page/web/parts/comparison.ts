// What the views read from a row of a comparison.

import type { KernelComparison } from "../documents";
import { number } from "../lib/format";

/** Only compiled code has this field. */
export function isCompiled(row: KernelComparison): boolean {
  return "measured_ns" in row;
}

export function launchCounts({ in_baseline, in_candidate }: KernelComparison): string {
  const counts = [in_baseline, in_candidate].flatMap((side) => (side ? number(side.launches) : []));
  return [...new Set(counts)].join(" → ");
}
