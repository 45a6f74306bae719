// The head of a view: its outcome, the facts beside it, and its notes.

import { type Content, each, el, prose } from "../lib/elements";
import { sentence } from "../lib/format";

export function bullets(clauses: string[], selector: `ul.${string}` = "ul.reasons") {
  return each(selector, clauses, (clause) => el("li", prose(sentence(clause))));
}

/** `tone` is a verdict, or "neutral". */
export function banner(
  tone: string,
  headline: Content,
  summary: Content,
  facts: Content,
  clauses: string[] = [],
) {
  return el(
    `div.card.banner.${tone}`,
    el("div.verdict", el("h2", headline), el("div", summary)),
    el("div.facts", facts),
    clauses.length > 0 && bullets(clauses, "ul.notes"),
  );
}

/** A signature can run to kilobytes, so a long one is folded. */
export function signatureOf(signature: string): Content {
  const code = el("code", signature);
  return signature.length > 240
    ? el("details.signature", el("summary", "Whole signature"), code)
    : el("div.signature", code);
}
