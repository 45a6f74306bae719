// Controls whose state is in the address.

import { apply, type Given, here, remember } from "./address";
import { type Content, el, fill } from "./elements";
import { changeLink } from "./links";

/** A value, or a value and its text. */
export type Choice = string | [string, string];
export type Field = HTMLInputElement | HTMLSelectElement;

function labelled(label: string, ...control: Content[]) {
  return el("label.field", el("span.muted", label), control);
}

function optionOf(choice: Choice) {
  const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
  return el("option", { value }, text);
}

/** A text field's suggestions become these. A list gains those that it lacks. */
export function offer(field: Field, choices?: Choice[]) {
  if (!choices) return;
  if (field instanceof HTMLSelectElement) {
    const known = new Set([...field.options].map(({ value }) => value));
    field.append(...choices.map(optionOf).filter(({ value }) => !known.has(value)));
    return;
  }
  const suggestions = field.nextElementSibling as HTMLDataListElement;
  const fresh = el("datalist", choices.map(optionOf));
  if (fresh.innerHTML !== suggestions.innerHTML) fill(suggestions, [...fresh.children]);
}

export function setValue(field: Field, value: string) {
  if (field instanceof HTMLSelectElement) offer(field, [value]);
  if (field.value !== value) field.value = value;
}

export function select(
  label: string,
  name: string,
  choices: Choice[],
  value = here().parameters[name] ?? "",
) {
  const list = el("select", { name }, choices.map(optionOf));
  setValue(list, value);
  return labelled(label, list);
}

export function textField(label: string, name: string, placeholder = "", suggestions: Choice[] = []) {
  const value = here().parameters[name] ?? "";
  const input = el("input", { name, placeholder, value, spellcheck: false, autocomplete: "off" });
  input.setAttribute("list", `${name}-suggestions`);
  return labelled(label, input, el("datalist", { id: `${name}-suggestions` }, suggestions.map(optionOf)));
}

export function inputOf(label: HTMLElement) {
  return label.querySelector("input") as HTMLInputElement;
}

export function valuesOf(form: HTMLFormElement): Given {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/** Draws the view again when one of the fields changes, from the start of its list. */
export function filters(...fields: Content[]) {
  const form = el("form.filters", fields);
  form.onchange = () => apply({ ...valuesOf(form), from: null, limit: null });
  form.onsubmit = (event) => event.preventDefault();
  return form;
}

/** A frame with such fields between its head and its body. */
export function withFilters(...fields: Content[]) {
  return (head: HTMLElement, body: HTMLElement) => [head, filters(fields), body];
}

/** Fills `shown` now and with each letter that is typed. */
export function searchBox(placeholder: string, shown: Element, draw: (search: string) => Content) {
  const value = here().parameters.search ?? "";
  const input = el("input.last", {
    type: "search",
    name: "search",
    placeholder,
    ariaLabel: placeholder,
    value,
  });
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
    const link = changeLink({ tab, all: null, search: null, file: null, line: null, offset: null }, title);
    return Object.assign(link, { ariaCurrent: tab === current ? "page" : null });
  });
  return el("nav.tabs", links, beside);
}

/** A link that turns the parameter `all` on or off. */
export function allOrFewer(all: string, fewer: string) {
  const isOn = Boolean(here().parameters.all);
  return Object.assign(changeLink({ all: !isOn && 1 }, isOn ? fewer : all), { className: "last" });
}
