// The console's editor, with a field for each parameter.

import type { NamedQuery, Parameters } from "../../documents";
import { apply, type Given, here, remember } from "../../lib/address";
import { inputOf, setValue, textField, valuesOf } from "../../lib/controls";
import { el, fill, muted } from "../../lib/elements";
import { shortened } from "../../lib/names";

const EXAMPLE = "SELECT run_name, sum(duration_ns) AS total_ns FROM actions GROUP BY run_id";

/** The names of the :parameters, outside strings and comments. */
export function parameterNames(sql: string): string[] {
  const found = sql.matchAll(/'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|[:@$]([A-Za-z_]\w*)/g);
  return [...new Set([...found].flatMap((match) => match[1] ?? []))];
}

interface Draft {
  text: string;
  /** Of its parameters. */
  values: Given;
}

/** SQL that was typed but not run, by the SQL that the address had then. It lasts as long as the tab. */
function drafts(): Map<string, Draft> {
  return new Map(JSON.parse(sessionStorage.getItem("drafts") ?? "[]"));
}

function setDraft(over: string, draft?: Draft) {
  const all = drafts();
  if (draft?.text.trim() && draft.text !== over) all.set(over, draft);
  else all.delete(over);
  sessionStorage.setItem("drafts", JSON.stringify([...all]));
}

export function editorForm(named: (sql: string) => NamedQuery | undefined) {
  const editor = el("textarea.editor", { placeholder: EXAMPLE, spellcheck: false, ariaLabel: "SQL" });
  const [fields, others] = [el("div.filters"), el("div.drafts")];
  const toolbar = el(
    "div.row.toolbar",
    el("button.primary", "Run"),
    muted("Ctrl+Enter. Queries can only read."),
  );
  const form = el("form", editor, fields, toolbar, others);
  const ran = () => here().parameters.sql ?? "";

  // A field keeps its value while its parameter is gone.
  const made = new Map<string, HTMLElement>();
  function showFields() {
    const wanted = named(editor.value)?.parameters.map((it) => ({
      ...it,
      byDefault: it.byDefault || "required",
    }));
    const shown = (
      wanted ?? parameterNames(editor.value).map((name) => ({ name, byDefault: "NULL", help: "" }))
    ).map(({ name, byDefault, help }) => {
      const field = made.get(name) ?? textField(`:${name}`, `:${name}`);
      made.set(name, field);
      Object.assign(inputOf(field), { placeholder: byDefault, title: help });
      return field;
    });
    if (shown.length !== fields.children.length || shown.some((it, index) => it !== fields.children[index]))
      fill(fields, shown);
  }

  function follow(parameters: Parameters) {
    editor.value = drafts().get(ran())?.text ?? ran();
    editor.rows = Math.min(Math.max(editor.value.split("\n").length + 1, 4), 20);
    for (const [name, field] of made) setValue(inputOf(field), parameters[`:${name}`] ?? "");
    showFields();
    const offers = [...drafts()]
      .filter(([over]) => over !== ran())
      .map(([over, draft]) => {
        const onclick = () => {
          // It would run the SQL that the draft began from, so the draft moves to an address without any.
          setDraft(over, drafts().get(""));
          setDraft("", draft);
          apply({ ...draft.values, sql: null });
          follow(here().parameters);
        };
        return el(
          "p.muted",
          "Not run yet: ",
          el(
            "button.name.plain",
            { type: "button", title: "Bring it back", onclick },
            shortened(draft.text, 80),
          ),
        );
      });
    fill(others, offers);
  }

  form.oninput = ({ target }) => {
    if (target === editor) showFields();
    else remember(valuesOf(form));
    setDraft(ran(), { text: editor.value, values: valuesOf(form) });
  };
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };

  form.onsubmit = (event) => {
    event.preventDefault();
    setDraft(ran());
    editor.value ||= EXAMPLE;
    apply({ ...valuesOf(form), sql: editor.value });
  };

  function insert(text: string) {
    editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, "end");
    editor.dispatchEvent(new Event("input", { bubbles: true }));
    editor.focus();
  }
  return { form, follow, showFields, insert };
}
