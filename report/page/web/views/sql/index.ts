// The SQL console. Its address holds the query, its parameters (as ":NAME") and the plot's columns.

import type { NamedQuery, Parameters, Schema } from "../../documents";
import { addressOf } from "../../lib/address";
import { load } from "../../lib/data";
import { each, el, fill, fillLater, heading, muted, part, prose } from "../../lib/elements";
import { link } from "../../lib/links";
import type { Screen } from "../../lib/router";
import { editorForm, parameterNames } from "./editor";
import { resultOf } from "./result";

/** Its SQL, with the defaults filled in, to be changed. */
function editAddress({ sql, parameters }: NamedQuery, given: Parameters): string {
  const values = parameters.map(({ name, byDefault }) => [
    `:${name}`,
    given[`:${name}`] ?? (byDefault !== "NULL" && byDefault),
  ]);
  return addressOf("sql", { sql, ...Object.fromEntries(values) });
}

function reference({ queries, views }: Schema, insert: (text: string) => void) {
  const insertable = (name: string) =>
    el("button.name.plain", { type: "button", title: "Insert it", onclick: () => insert(name) }, name);
  const queryList = each("ul", queries, ({ name, summary }) =>
    el("li.name", { title: summary }, link(addressOf("sql", { sql: name }), name)),
  );
  const viewList = [...views]
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ name, summary, columns }) =>
      el(
        "details",
        el("summary.name", name),
        el("p.muted", insertable(name), " ", prose(summary)),
        each("ul", columns, (column) => el("li.muted", insertable(column.name), " ", prose(column.meaning))),
      ),
    );
  return [part("Named queries", queryList), part("Views", viewList)];
}

function resultFor(parameters: Parameters, query?: NamedQuery) {
  const { sql = "" } = parameters;
  const lacking =
    query?.parameters.filter(({ name, byDefault }) => !byDefault && !parameters[`:${name}`]) ?? [];
  const needs = lacking.map(({ name, help }) =>
    el("p.card", el("code", `:${name}`), ` needs a value. ${help}`),
  );
  const result = el("div", { id: "result" }, needs);
  if (sql && lacking.length === 0) {
    const names = query?.parameters.map(({ name }) => name) ?? parameterNames(sql);
    const request = [["sql", sql], ...names.map((name) => [`:${name}`, parameters[`:${name}`] ?? ""])];
    fill(result, el("p.card.muted", "Running…"));
    fillLater(result, resultOf(Object.fromEntries(request), query != null));
  }
  return result;
}

export function sqlView(): Screen {
  let schema: Schema | undefined;
  const named = (text: string) => schema?.queries.find(({ name }) => name === text.trim());
  const editor = editorForm(named);
  const aside = el("aside.card");
  return {
    frame: (head, body) => [head, el("div.console", el("div", editor.form, body), aside)],
    follow: editor.follow,
    async draw(parameters) {
      if (!schema) {
        schema = await load("schema");
        fill(aside, reference(schema, editor.insert));
        editor.showFields();
      }
      const query = named(parameters.sql ?? "");
      const about =
        query && muted(prose(query.summary), " ", link(editAddress(query, parameters), "Edit its SQL"));
      return { title: "SQL", head: heading("SQL", about), body: resultFor(parameters, query) };
    },
  };
}
