// The places of launches on a roofline.

import type { Maybe, Pipe, Roofline } from "../documents";
import { dotted, number, percent, scaled } from "../lib/format";

export const PIPES = {
  tensor: { colour: "improved", shape: "triangle", unit: "op" },
  FP16: { colour: "warning", shape: "rect", unit: "FLOP" },
  FP32: { colour: "accent", shape: "circle", unit: "FLOP" },
  FP64: { colour: "second", shape: "rectRot", unit: "FLOP" },
};
export const PIPE_NAMES = Object.keys(PIPES) as Pipe[];

/** A kernel's launch, and where it changed that of the baseline. */
export interface Placed {
  label: string;
  device: Maybe<string>;
  roofline: Maybe<Roofline>;
  baselineRoofline?: Maybe<Roofline>;
  /** What that one is called, if not "baseline". */
  earlier?: string;
}

export type RooflinePoint = ReturnType<typeof rooflinePoints>[number];

export function operationRate(value: number, unit: string): string {
  return scaled(value, ["", "k", "M", "G", "T", "P"], `${unit}/s`);
}

export function rooflinePoints(kernels: Placed[], isBaseline = false) {
  return kernels.flatMap((kernel) => {
    const { points = [], action } = (isBaseline ? kernel.baselineRoofline : kernel.roofline) ?? {};
    return PIPE_NAMES.flatMap((pipe) => points.filter((it) => it.pipe === pipe)).map(
      ({ intensity: x, rate: y, ...rest }) => ({ ...rest, x, y, kernel, action, isBaseline }),
    );
  });
}

export function describePoint({ x, y, roof, peak, pipe, isBaseline, kernel }: RooflinePoint): string {
  const { unit } = PIPES[pipe];
  return dotted(
    isBaseline && (kernel.earlier ?? "baseline"),
    `${pipe} ${operationRate(y, unit)}`,
    `${number(x)} ${unit}/byte`,
    roof > 0 &&
      `${percent(y / roof, 0)} of ${roof < peak ? "the memory roof" : `the roof of ${operationRate(peak, unit)}`}`,
  );
}
