// Shows the view that the address names, and puts the reader back where they were after Back.
//
// A view's frame holds its fields. It is made once, when the reader comes to the view. While they stay, only its
// head and body are drawn again, so nothing that they type is lost to a slow answer or an error.

import type { Parameters } from "../documents";
import { here } from "./address";
import { type Choice, type Field, offer, setValue } from "./controls";
import { dropLoads, page } from "./data";
import { byId, type Content, el, failure, fill } from "./elements";
import { dotted } from "./format";

export interface Drawn {
  title: string;
  /** Stays through an error. */
  head?: Content;
  body: Content;
  /** For the frame's fields, by their names. */
  choices?: Record<string, Choice[]>;
}

export interface Screen {
  frame?: (head: HTMLElement, body: HTMLElement) => Content;
  /** The address has changed, and not through the frame's own fields. Those with a name follow by themselves. */
  follow?: (parameters: Parameters) => void;
  draw: (parameters: Parameters) => Promise<Drawn>;
}

export type View = () => Screen;

function open(view: string, screen: Screen) {
  const [head, body] = [el("div"), el("div")];
  const element = el("section", { id: view || "start" }, screen.frame?.(head, body) ?? [head, body]);
  return { view, screen, head, body, element, fields: [...element.querySelectorAll<Field>("[name]")] };
}

function unknownView(name: string): Screen {
  return { draw: () => Promise.reject(new Error(`There is no view called “${name}”.`)) };
}

const scrollOfEntry = new Map<number, number>();
let shownEntry = 0;
let current: ReturnType<typeof open> | undefined;
let newest: Promise<Drawn> | undefined;

function scrollToSubject() {
  const { at } = here().parameters;
  const [heading, marked] = [at && byId(at), document.querySelector("main .target")];
  if (heading) heading.scrollIntoView();
  else if (marked) marked.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}

export async function show(views: Record<string, View>, isNewAddress: boolean) {
  scrollOfEntry.set(shownEntry, scrollY);
  if (history.state == null) history.replaceState(Math.random(), "");
  const entry: number = history.state;
  const { view, parameters } = here();
  dropLoads();

  if (current?.view !== view)
    current = open(view, Object.hasOwn(views, view) ? views[view]() : unknownView(view));
  const { screen, head, body, element, fields } = current;
  if (isNewAddress) {
    for (const field of fields) setValue(field, parameters[field.name] ?? "");
    screen.follow?.(parameters);
  }
  const main = byId("view");
  main.inert = !element.isConnected;
  (main.inert ? main : body).ariaBusy = "true";

  const drawing = screen.draw(parameters).catch((error): Drawn => ({ title: "", body: failure(error) }));
  newest = drawing;
  const drawn = await drawing;
  if (newest !== drawing) return;

  const focused = body.contains(document.activeElement) && document.activeElement?.getAttribute("name");
  if (drawn.head) fill(head, drawn.head);
  fill(body, drawn.body);
  for (const field of fields) offer(field, drawn.choices?.[field.name]);
  if (!element.isConnected) fill(main, element);
  main.inert = false;
  main.ariaBusy = body.ariaBusy = null;
  if (focused) document.getElementsByName(focused)[0]?.focus({ preventScroll: true });

  shownEntry = entry;
  const top = scrollOfEntry.get(entry);
  if (top != null) scrollTo(0, top);
  else if (isNewAddress) scrollToSubject();
  document.title = dotted(drawn.title, page.title);
}
