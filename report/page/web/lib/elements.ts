// Building blocks. Text enters the page only as text nodes, so a name cannot become markup.

import { redraw } from "./address";

export type Content = Node | string | false | null | undefined | Content[];

type Tag = keyof HTMLElementTagNameMap;
type Selector<T extends Tag> = T | `${T}.${string}`;
type Properties<T extends Tag> = Partial<HTMLElementTagNameMap[T]>;

/** el("td.number", {title: "ns"}, "12"). Content may be nested in arrays; what is empty or false is left out. */
export function el<T extends Tag>(
  selector: Selector<T>,
  first?: Properties<T> | Content,
  ...rest: Content[]
) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag as T);
  element.classList.add(...classes.filter(Boolean));
  const hasProperties = first != null && first.constructor === Object;
  if (hasProperties) Object.assign(element, first);
  return fill(element, hasProperties ? null : (first as Content), rest);
}

/** An element that holds what `draw` makes of each item. */
export function each<T extends Tag, Item>(
  selector: Selector<T>,
  items: Item[],
  draw: (item: Item) => Content,
) {
  return el(selector, items.map(draw));
}

function append(element: Element, content: Content) {
  if (Array.isArray(content)) for (const part of content) append(element, part);
  else if (content) element.append(content);
}

export function fill<E extends Element>(element: E, ...content: Content[]): E {
  element.replaceChildren();
  append(element, content);
  return element;
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

export function heading(title: string, ...beside: Content[]) {
  return el("div.heading", el("h2", title), beside);
}

export function section(id: string, title: string, beside: Content, ...content: Content[]) {
  return el("section", { id }, heading(title, beside), content);
}

/** A titled part of a card. */
export function part(title: string, ...content: Content[]) {
  return el("div.part", el("h4", title), content);
}

export function muted(...content: Content[]) {
  return el("span.muted", content);
}

export function badge(text: string, kind = text) {
  return el(`span.badge.${kind}`, text);
}

export function fact(name: string, value: Content, detail?: Content) {
  return el("div.fact", el("div.muted", name), el("b", value), el("div.muted", detail));
}

/** A message of profdb's, in which `backticks` surround code. */
export function prose(text: string): Content {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? el("code", piece) : piece));
}

export function notes(...texts: string[]): Content {
  const given = texts.filter(Boolean);
  return given.length > 0 && each("div.card.muted.remarks", given, (text) => el("p", prose(text)));
}

/** `share` is from 0 to 1. */
export function bar(share: number, kind = "") {
  const element = el(`span.bar.${kind}`);
  element.style.width = `${100 * Math.min(share || 0, 1)}%`;
  return element;
}

/** Fills a container with the first items, and returns a button that adds `step` more. */
export function showSome<T>(
  container: Element,
  items: T[],
  step: number,
  draw: (item: T) => Content,
  first = step,
  onMore?: (shown: number) => void,
) {
  let shown = 0;
  const button = el("button.more", { type: "button" });
  button.onclick = () => {
    show(step);
    onMore?.(shown);
  };
  function show(count: number) {
    append(container, items.slice(shown, shown + count).map(draw));
    shown += count;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${items.length - shown} left)`;
  }
  container.replaceChildren();
  show(first);
  return button;
}

/** Like each(), but a few items at a time: the element is followed by the button that adds more. */
export function someOf<T>(
  selector: Selector<"div" | "ul">,
  items: T[],
  step: number,
  draw: (item: T) => Content,
) {
  const container = el(selector);
  return [container, showSome(container, items, step, draw)];
}

export function failure(error: unknown) {
  return [
    el("pre.card.failure", { role: "alert" }, error instanceof Error ? error.message : String(error)),
    el("button", { type: "button", onclick: redraw }, "Try again"),
  ];
}

/** Shows what is being loaded once it is there, unless the element has been given something newer. */
export async function fillLater(element: HTMLElement, loading: Promise<Content>) {
  newest.set(element, loading);
  element.ariaBusy = "true";
  const content = await loading.catch(failure);
  if (newest.get(element) === loading) fill(element, content).ariaBusy = null;
}

const newest = new WeakMap<Element, Promise<Content>>();
