// The SQL console. Its address holds the query, its parameters (as ":NAME") and the plot's columns.

import type { NamedQuery, Parameters, Schema } from "../../documents";
import { addressOf, go } from "../../lib/address";
import { textField, valuesOf } from "../../lib/controls";
import { load } from "../../lib/data";
import { type Content, each, el, fill, fillLater, muted, part, prose, section } from "../../lib/elements";
import { link } from "../../lib/links";
import { resultOf } from "./result";

const EXAMPLE = "SELECT run_name, sum(duration_ns) AS total_ns FROM actions GROUP BY run_id";

/** The names of the :parameters, outside strings and comments. */
function parameterNames(sql: string): string[] {
  const found = sql.matchAll(/'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|[:@$]([A-Za-z_]\w*)/g);
  return [...new Set([...found].flatMap((match) => match[1] ?? []))];
}

function parameterFields(sql: string, named?: NamedQuery): Content {
  if (!named) return parameterNames(sql).map((name) => textField(`:${name}`, `:${name}`, "NULL"));
  return named.parameters.map(({ name, byDefault, help }) =>
    Object.assign(textField(`:${name}`, `:${name}`, byDefault || "required"), { title: help }),
  );
}

/** Its SQL, with the defaults filled in, to be changed. */
function editAddress({ sql, parameters }: NamedQuery, given: Parameters): string {
  const values = parameters.map(({ name, byDefault }) => [
    `:${name}`,
    given[`:${name}`] ?? (byDefault !== "NULL" && byDefault),
  ]);
  return addressOf("sql", { sql, ...Object.fromEntries(values) });
}

function editorForm(editor: HTMLTextAreaElement, named: (sql: string) => NamedQuery | undefined) {
  const fields = el("div.filters");
  const form = el(
    "form",
    editor,
    fields,
    el("div.row.toolbar", el("button.primary", "Run"), muted("Ctrl+Enter. Queries can only read.")),
  );
  let shownNames: string | undefined;
  editor.oninput = () => {
    const names = named(editor.value)?.name ?? parameterNames(editor.value).join();
    if (names !== shownNames) fill(fields, parameterFields(editor.value, named(editor.value)));
    shownNames = names;
  };
  editor.dispatchEvent(new Event("input"));
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    go(addressOf("sql", { ...valuesOf(form), sql: editor.value || EXAMPLE }));
  };
  return form;
}

function reference({ queries, views }: Schema, editor: HTMLTextAreaElement) {
  const insertable = (name: string) => {
    const onclick = () => {
      editor.setRangeText(name, editor.selectionStart, editor.selectionEnd, "end");
      editor.focus();
    };
    return el("button.name.plain", { type: "button", title: "Insert it", onclick }, name);
  };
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
  return el("aside.card", part("Named queries", queryList), part("Views", viewList));
}

export async function sqlView(parameters: Parameters) {
  const { sql = "" } = parameters;
  const schema = await load("schema");
  const named = (text: string) => schema.queries.find(({ name }) => name === text.trim());
  const rows = Math.min(Math.max(sql.split("\n").length + 1, 4), 20);
  const editor = el("textarea.editor", {
    name: "sql",
    value: sql,
    rows,
    placeholder: EXAMPLE,
    spellcheck: false,
    ariaLabel: "SQL",
  });

  const query = named(sql);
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
  return {
    title: "SQL",
    content: section(
      "sql",
      "SQL",
      query && muted(prose(query.summary), " ", link(editAddress(query, parameters), "Edit its SQL")),
      el("div.console", el("div", editorForm(editor, named), result), reference(schema, editor)),
    ),
  };
}
