// The JSON that report/page/documents/ writes: that of the commands, whose types the build writes, and what only the
// page needs.

import type * as results from "./results";

export type { AlignedLine, CodeLine, DeviceTime, Diff, Explanation, Timeline, Total } from "./results";

export type Maybe<T> = T | null;
export type Cell = Maybe<number | string>;

export interface Run {
  name: string;
  commit: string;
  branch: string;
  time: string;
}

export interface RunList {
  runs: (Run & {
    tags: string[];
    launches: number;
    totalNs: Maybe<number>;
    devices: string[];
    isTrace: boolean;
  })[];
  hasOlder: boolean;
  choices: { branch: string[]; tag: string[]; gpu: string[] };
}

/** `point` is the first one at the new level. */
export interface ChangePoint {
  point: number;
  before: number;
  after: number;
  cause: string;
}

/** A point has the same index in the first three lists; `runs` are indexes into those of the history. */
export interface Series {
  runs: number[];
  values: number[];
  actions: Maybe<number>[];
  changes: ChangePoint[];
  unconfirmed: Maybe<number>;
  /** A benchmark's result can have others than the history. */
  metric: string;
  unit: string;
  lowerIsBetter: boolean;
}

export interface History {
  metric: string;
  unit: string;
  lowerIsBetter: boolean;
  branch: string;
  runs: Run[];
}

export interface KernelHistory {
  history: History;
  /** The one that was asked for is first. */
  kernels: (results.Subject & { series: Series })[];
  notes: string[];
  choices: { metric: string[]; branch: string[] };
}

export type Pipe = "tensor" | "FP16" | "FP32" | "FP64";
/** Of one launch. Rates are for a second, and a peak or roof that is unknown is 0. */
export interface Roofline {
  action: number;
  bandwidth: number;
  /** False where a pipe worked, but the report does not say how much. There are no points then. */
  isCounted: boolean;
  points: { pipe: Pipe; intensity: number; rate: number; peak: number; roof: number }[];
}

export interface Bottleneck {
  title: string;
  sentence: string;
}

export interface Finding extends Omit<results.Finding, "message"> {
  pieces: { text: string; url: string }[];
  lines: { file: string; line: number }[];
}

export interface Findings {
  findings: Finding[];
  count: number;
  notes: string[];
}
export interface FindingHistory extends Findings {
  /** Those that the findings name. */
  runs: Record<string, Run>;
  firstTime: string;
  lastTime: string;
}

export interface Side {
  description: string;
  runs: Run[];
}

export interface Kernel extends results.KernelComparison {
  verdictText: string;
  isRemarkable: boolean;
  /** In the history's metric. */
  plotted: Pair<Maybe<number>>;
  series: Maybe<Series>;
  /** Indexes into the candidate's findings. */
  findings: number[];
  bottleneck: Maybe<Bottleneck>;
  roofline: Maybe<Roofline>;
  baselineRoofline: Maybe<Roofline>;
  /** The launches that have source lines to show. */
  sources: { action: number; durationNs: Maybe<number> }[];
}

export interface Verdict extends Omit<results.Comparison, "kernels" | "baseline" | "obstacles"> {
  baseline: Side;
  obstacles: string[];
}

/** Two sides, or without `comparison` one run. */
export interface Overview {
  candidate: Side;
  comparison: Maybe<Verdict>;
  kernelTime: { beforeNs: Maybe<number>; afterNs: number; launches: number };
  history: History;
  kernels: Kernel[];
  findings: Findings;
  /** The candidate's run that has a time breakdown. */
  tracedRun: Maybe<string>;
  whyNoRoofline: string;
  whyNoSource: string;
  omissions: string[];
}

export interface Launch extends Omit<results.Launch, "run"> {
  workload: string;
  run: Run;
  nvtx: string;
  /** The same kernel's launch in an earlier run. */
  previous: Maybe<{ action: number; run: string }>;
  bottleneck: Maybe<Bottleneck>;
  loads: { unit: string; share: number }[];
  roofline: Maybe<Roofline>;
  whyNoRoofline: string;
  findings: Findings;
}

export interface Metrics {
  sections: { title: string; metrics: [label: string, name: string, value: Cell, unit: string][] }[];
}

export interface SourceLine extends Pick<results.CodeLine, "text" | "percent" | "stall"> {
  line: number;
  notes: string[];
}
export interface Source {
  files: { file: string; lines: SourceLine[] }[];
  isSampled: boolean;
  notes: string[];
}

export interface Sass {
  instructions: results.CodeLine[];
  notes: string[];
}

export interface Pair<T> {
  baseline: T;
  candidate: T;
}
export interface NamedQuery {
  name: string;
  summary: string;
  sql: string;
  parameters: { name: string; byDefault: string; help: string }[];
}
export interface Schema {
  views: { name: string; summary: string; columns: { name: string; meaning: string }[] }[];
  queries: NamedQuery[];
}
export interface QueryResult {
  columns: string[];
  rows: Cell[][];
  isCut: boolean;
  hints: string[];
}

export interface Documents {
  overview: Overview;
  runs: RunList;
  kernels: { names: { name: string; isEvent: boolean }[]; isCut: boolean };
  history: KernelHistory;
  launch: Launch;
  metrics: Metrics;
  source: Source;
  sass: Sass;
  diff: results.Diff;
  timeline: results.Timeline;
  findings: FindingHistory;
  schema: Schema;
  query: QueryResult;
  csv: { text: string };
  /** `revision` changes when runs, reports or findings come or go. */
  status: { revision: string };
}

export type Parameters = Record<string, string>;

/** What index.html holds: for the explorer only a title, and for a report all that it can show. */
export type Embedded = { title: string; version: string } & (
  | { documents?: undefined }
  | (Overview & { documents: { name: keyof Documents; parameters: Parameters; content: unknown }[] })
);
