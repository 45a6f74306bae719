// Controls whose state is in the address.

import { type Given, go, here, hereWith, remember } from "./address";
import { type Content, el, fill } from "./elements";

type Choice = string | [string, string];

function labelled(label: string, ...control: Content[]) {
  return el("label.field", el("span.muted", label), control);
}

/** Each choice is a value, or a value and its text. */
export function select(
  label: string,
  name: string,
  choices: Choice[],
  value = here().parameters[name] ?? "",
) {
  const known = new Map(choices.map((it) => (typeof it === "string" ? [it, it] : it)));
  if (!known.has(value)) known.set(value, value);
  const options = [...known].map(([it, text]) => el("option", { value: it, selected: it === value }, text));
  return labelled(label, el("select", { name }, options));
}

export function textField(label: string, name: string, placeholder = "", suggestions: string[] = []) {
  const input = el("input", { name, placeholder, value: here().parameters[name] ?? "", spellcheck: false });
  if (suggestions.length === 0) return labelled(label, input);
  input.setAttribute("list", `${name}-suggestions`);
  const options = suggestions.map((value) => el("option", { value }));
  return labelled(label, input, el("datalist", { id: `${name}-suggestions` }, options));
}

export function valuesOf(form: HTMLFormElement): Given {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/** Shows the view again when one of the fields changes. It then starts at its first page. */
export function filters(...fields: Content[]) {
  const form = el("form.filters", fields);
  form.onchange = () => go(hereWith({ ...valuesOf(form), page: null }));
  form.onsubmit = (event) => event.preventDefault();
  return form;
}

/** Fills `shown` now and with each letter that is typed. */
export function searchBox(placeholder: string, shown: Element, draw: (search: string) => Content) {
  const value = here().parameters.search ?? "";
  const input = el("input.last", { type: "search", placeholder, ariaLabel: placeholder, value });
  input.oninput = () => {
    remember({ search: input.value });
    fill(shown, draw(input.value));
  };
  fill(shown, draw(value));
  return input;
}

/** Each tab is the value of the parameter `tab`, and its title. */
export function tabs(choices: [string, string][], ...beside: Content[]) {
  const current = here().parameters.tab ?? "";
  const links = choices.map(([tab, title]) => {
    const href = hereWith({ tab, all: null, search: null, file: null, line: null });
    return el("a", { href, ariaCurrent: tab === current ? "page" : null }, title);
  });
  return el("nav.tabs", links, beside);
}

/** A link that turns the parameter `all` on or off. */
export function allOrFewer(all: string, fewer: string) {
  const isOn = Boolean(here().parameters.all);
  return el("a.last", { href: hereWith({ all: !isOn && 1 }) }, isOn ? fewer : all);
}
