// Numbers as people read them: the same spellings and rounding as in base/units.cpp and the commands.

import type { Cell, Maybe, Run } from "../documents";

/** toFixed() rounds a tie away from zero, and the commands round it to the even digit. */
function fixed(value: number, decimals: number): string {
  const tie = value.toFixed(decimals + 40).match(/^(.*[02468])\.?50{39}$/);
  return tie ? tie[1] : value.toFixed(decimals);
}

function withoutZeros(text: string): string {
  return text.includes(".") ? text.replace(/\.?0+$/, "") : text;
}

export function number(value: number): string {
  const size = Math.abs(value);
  if (size >= 1 && size < 1000) return withoutZeros(fixed(value, 2));
  if (size >= 1 && size < 1e15) return fixed(value, 0).replace(/\B(?=(\d{3})+$)/g, ",");
  const [digits, power] = value.toExponential(2).split("e");
  if (size < 1 && Number(power) >= -4) return withoutZeros(fixed(value, 2 - Number(power)));
  return `${withoutZeros(digits)}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

export function scaled(value: number, steps: string[], suffix = ""): string {
  let [amount, step] = [value, 0];
  for (; step + 1 < steps.length && Math.abs(amount) >= 999.995; ++step) amount /= 1000;
  return `${number(amount)} ${steps[step]}${suffix}`;
}

export function quantity(value: Cell | undefined, unit = ""): string {
  if (typeof value !== "number") return value ?? "";
  if (unit === "ns") return scaled(value, ["ns", "µs", "ms", "s"]);
  if (unit === "hz" || unit === "cycle/s") return scaled(value, ["Hz", "kHz", "MHz", "GHz"]);
  if (unit.split("/")[0] === "byte") return scaled(value, ["B", "kB", "MB", "GB", "TB"], unit.slice(4));
  return unit === "" || unit === "%" ? number(value) + unit : `${number(value)} ${unit}`;
}

export function duration(ns: Maybe<number> | undefined): string {
  return quantity(ns, "ns");
}

export function percent(fraction: number, decimals = Math.abs(fraction) < 0.9995 ? 1 : 0): string {
  return `${fixed(100 * fraction, decimals)}%`;
}

export function signedPercent(fraction: Maybe<number>): string {
  if (fraction == null) return "";
  return Math.abs(fraction) < 0.0005 ? "0.0%" : (fraction < 0 ? "-" : "+") + percent(Math.abs(fraction));
}

export function changeBetween(before: Maybe<number>, after: Maybe<number>): string {
  if (before == null || after == null) return "";
  if (before === 0) return after === 0 ? "0.0%" : "from zero";
  return signedPercent((after - before) / Math.abs(before));
}

export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${number(count)} ${count === 1 ? singular : plural}`;
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}`;
}

export function words(identifier: string): string {
  return identifier.replaceAll("_", " ");
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function readableTime(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function shortCommit(run: Run): string {
  return run.commit.slice(0, 10);
}

export function runDetails(run: Run): string {
  return dotted(shortCommit(run), run.branch, `${readableTime(run.time)} UTC`);
}

export function launchShape({ grid, block }: { grid: Maybe<string>; block: Maybe<string> }): string {
  return dotted(grid && `grid ${grid}`, block && `block ${block}`);
}

export function fileAndLine(path: string, line: number): string {
  return `${path.slice(path.lastIndexOf("/") + 1)}:${line}`;
}

export function hexOffset(offset: number): string {
  return `${offset < 0 ? "-" : ""}0x${Math.abs(offset).toString(16).padStart(4, "0")}`;
}
