import { here, remember } from "./address";
import { type Content, each, el, fillLater } from "./elements";

/** A list to choose from, and the element that shows the choice. The parameter `name` keeps its key. */
export function chooser<T>(
  name: string,
  choices: T[],
  describe: (choice: T) => { key: string; label: string },
  draw: (choice: T) => Content | Promise<Content>,
) {
  const shown = el("div");
  const options = choices.map(describe);
  const list = each("select", options, ({ key, label }) => el("option", { value: key }, label));
  list.ariaLabel = `Shown in the ${name}`;
  list.selectedIndex = Math.max(
    options.findIndex(({ key }) => key === here().parameters[name]),
    0,
  );
  const show = () => fillLater(shown, Promise.resolve(draw(choices[list.selectedIndex])));
  list.onchange = () => {
    remember({ [name]: list.value });
    show();
  };
  show();
  return { list, shown };
}
