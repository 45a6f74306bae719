// Shows the view that the address names, and puts the reader back where they were after Back.

import type { Parameters } from "../documents";
import { here } from "./address";
import { page } from "./data";
import { byId, type Content, fillLater } from "./elements";
import { dotted } from "./format";

export type View = (parameters: Parameters) => Promise<{ title: string; content: Content }>;

const scrollOfEntry = new Map<number, number>();
let shownEntry = 0;

function scrollToSubject() {
  const { at } = here().parameters;
  const [heading, marked] = [at && byId(at), document.querySelector("main .target")];
  if (heading) heading.scrollIntoView();
  else if (marked) marked.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}

export async function show(views: Record<string, View>) {
  scrollOfEntry.set(shownEntry, scrollY);
  if (history.state == null) history.replaceState(Math.random(), "");
  const entry: number = history.state;
  const focused = document.activeElement?.getAttribute("name");

  const { view, parameters } = here();
  const drawn = Object.hasOwn(views, view)
    ? views[view](parameters)
    : Promise.reject(new Error(`There is no view called “${view}”.`));
  const content = drawn.then((it) => it.content);
  if (!(await fillLater(byId("view"), content))) return;

  shownEntry = entry;
  const top = scrollOfEntry.get(entry);
  if (top == null) scrollToSubject();
  else scrollTo(0, top);
  if (focused) document.getElementsByName(focused)[0]?.focus({ preventScroll: true });
  document.title = dotted((await drawn.catch(() => null))?.title, page.title);
}
