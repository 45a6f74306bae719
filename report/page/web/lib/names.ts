// Long names, made short without making them alike.

/** What is kept on either side of a place where a name parts from others. */
const [BEFORE, AFTER] = [10, 8];

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) ++length;
  return length;
}

/** For each of the sorted names, the places at which the names before it part from it. */
function partingPlaces(sorted: string[]): number[][] {
  let places: number[] = [];
  return sorted.map((name, index) => {
    if (index === 0) return places;
    const place = sharedLength(name, sorted[index - 1]);
    places = [...places.filter((earlier) => earlier < place), place];
    return places;
  });
}

/** The surroundings of each place, and as much of the start as the length allows. */
function keepAround(name: string, places: number[], most: number): string {
  const kept = new Array<boolean>(name.length).fill(false);
  for (const place of places) {
    const word = name.slice(Math.max(place - BEFORE, 0), place).match(/[a-z\d]*$/i)?.[0] ?? "";
    kept.fill(true, place - word.length, place + AFTER);
  }
  let spare = Math.max(most - kept.filter(Boolean).length - 2, 4);
  for (let at = 0; spare > 0 && at < name.length; ++at) {
    if (!kept[at]) --spare;
    kept[at] = true;
  }
  return kept.map((isKept, at) => (isKept ? name[at] : kept[at - 1] ? "…" : "")).join("");
}

/** Shortens the items' names to about `most` characters, by leaving out only what does not tell them apart. */
export function shortener<T>(items: T[], most: number, nameOf: (item: T) => string = String) {
  const sorted = [...new Set(items.map(nameOf))].sort();
  const fromEarlier = partingPlaces(sorted);
  const fromLater = partingPlaces([...sorted].reverse()).reverse();
  const places = new Map(sorted.map((name, index) => [name, [...fromEarlier[index], ...fromLater[index]]]));
  return (name: string) => (name.length <= most ? name : keepAround(name, places.get(name) ?? [], most));
}

/** Whether each word of the search is somewhere in the text. */
export function matches(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
