import { here, remember } from "./address";
import { type Content, each, el, fillLater } from "./elements";

/** A list to choose from, and the element that shows the choice. The parameter `name` keeps its position. */
export function chooser<T>(
  name: string,
  choices: T[],
  labelOf: (choice: T) => string,
  draw: (choice: T) => Content | Promise<Content>,
) {
  const shown = el("div");
  const list = each("select", choices, (choice) => el("option", labelOf(choice)));
  list.ariaLabel = `Shown in the ${name}`;
  const wanted = Number(here().parameters[name]);
  list.selectedIndex = wanted in choices ? wanted : 0;
  const show = () => fillLater(shown, Promise.resolve(draw(choices[list.selectedIndex])));
  list.onchange = () => {
    remember({ [name]: list.selectedIndex || null });
    show();
  };
  show();
  return { list, shown };
}
