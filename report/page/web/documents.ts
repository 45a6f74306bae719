// The JSON that report/page/documents/ writes: that of the commands, whose types the build writes, and what only the
// page needs.

import type * as results from "./results";

export type {
  AlignedLine,
  CodeLine,
  DeviceTime,
  Explanation,
  KernelComparison,
  Subject,
  Total,
} from "./results";

export type Maybe<T> = T | null;
export type Cell = Maybe<number | string>;

export interface Run {
  name: string;
  commit: string;
  branch: string;
  time: string;
}

export interface WholeRun extends Run {
  tags: string[];
  devices: string[];
  note: string;
  /** Why its files may lack something. */
  problems: string[];
}

export interface RunList {
  runs: (WholeRun & { launches: number; totalNs: Maybe<number>; isTrace: boolean })[];
  /** The runs with which the pages beside this one begin; "" for the first page. */
  older: Maybe<string>;
  newer: Maybe<string>;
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

/** What a comparison allows the newest run: a fraction of a level. */
export interface Noise {
  /** Null where the number of launches has changed, and the change is that of their total. */
  level: Maybe<number>;
  change: number;
  launches: [number, number];
  threshold: number;
  source: string;
}

/** What a gate said of a build and, where that is known, of one kernel. */
export interface Gate {
  build: { against: string; verdict: string; fails_gate: number };
  own: Maybe<{ verdict: string; fails_gate: number; metric: string; change: Cell; threshold: Cell }>;
}

export interface KernelList {
  kernels: {
    label: string;
    signature: string;
    device: string;
    runs: number;
    run: string;
    totalNs: number;
    action: number;
  }[];
  events: string[];
  isCut: boolean;
}

export interface KernelHistory {
  history: History;
  /** Null if these runs have not measured the one that was asked for. */
  kernel: Maybe<results.Subject & { series: Series }>;
  asked: Maybe<results.Launch>;
  others: (results.Subject & { series: Series })[];
  noise: Maybe<Noise>;
  /** By run. */
  gates: Record<string, Gate>;
  notes: string[];
  choices: { metric: string[]; branch: string[] };
}

export type Pipe = "tensor" | "FP16" | "FP32" | "FP64";
/** Of one launch. Rates are for a second, and a peak or roof that is unknown is 0. */
export interface Roofline {
  action: number;
  bandwidth: number;
  /** The pipes that worked, though the report does not say how much. With "tensor" there are no points. */
  uncounted: Pipe[];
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
  newest: Maybe<WholeRun>;
}

export interface Kernel extends results.KernelComparison {
  /** Names it in an address. */
  key: string;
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

export interface Verdict
  extends Omit<results.Comparison, "kernels" | "baseline" | "obstacles" | "operators"> {
  operators: (results.OperatorChange & { briefShapes: string; what: string })[];
  baseline: Side;
  obstacles: string[];
  obstacleKinds: string[];
}

/** Two sides, or without `comparison` one run. */
export interface Overview {
  candidate: Side;
  comparison: Maybe<Verdict>;
  kernelTime: { beforeNs: Maybe<number>; afterNs: number; launches: Maybe<number> };
  history: History;
  kernels: Kernel[];
  findings: Findings;
  /** The candidate's run that has a time breakdown. */
  tracedRun: Maybe<string>;
  whyNoRoofline: string;
  whyNoSource: string;
  isCut: boolean;
  omissions: string[];
}

export interface Launch extends Omit<results.Launch, "run"> {
  workload: string;
  run: WholeRun;
  nvtx: string;
  /** A launch of each kernel in its report, if they were asked for. */
  neighbours: { action: number; label: string }[];
  /** The same kernel's launch in an earlier run. */
  previous: Maybe<{ action: number; run: string; device: string; roofline: Maybe<Roofline> }>;
  bottleneck: Maybe<Bottleneck>;
  loads: { unit: string; share: number }[];
  roofline: Maybe<Roofline>;
  whyNoRoofline: string;
  findings: Findings;
}

export interface Diff extends results.Diff {
  roofline: Maybe<Roofline>;
  baselineRoofline: Maybe<Roofline>;
}

export interface Step extends Omit<results.Tuning, "run"> {
  run: Run;
  /** The launch of the step before. */
  before: Maybe<number>;
  isSame: boolean;
}

export interface Timeline extends Omit<results.Timeline, "gaps"> {
  gaps: (results.Gap & { gpu: string; sinceStartNs: number })[];
  /** The lists that have only their first rows. */
  cut: string[];
}

export type Operators = { run: string; gpuNs: number; devices: string[]; traces: string[] } & (
  | { comparison?: undefined; rows: (results.OperatorTime & { briefShapes: string })[]; notes: string[] }
  | { comparison: Verdict & { kernels: results.KernelComparison[] } }
);

export interface Benchmarks {
  run: WholeRun;
  runs: string[];
  cases: {
    action_id: number;
    benchmark: string;
    name: string;
    device: Maybe<string>;
    status: string;
    reason: Maybe<string>;
    value: Maybe<number>;
    unit: string;
    parameters: results.Parameter[];
    counters: { name: string; value: Cell; unit: string }[];
  }[];
}

type CodeAmount =
  | "registers"
  | "stack_bytes"
  | "shared_bytes"
  | "spill_bytes"
  | "occupancy"
  | "instructions"
  | "local_accesses"
  | "fp64_instructions"
  | "tensor_instructions";
export interface Compiled {
  run: WholeRun;
  runs: string[];
  kernels: ({ action_id: number; label: string; demangled_name: string; architecture: string } & Record<
    CodeAmount,
    Maybe<number>
  >)[];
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
  kernels: KernelList;
  history: KernelHistory;
  launch: Launch;
  metrics: Metrics;
  source: Source;
  sass: Sass;
  diff: Diff;
  steps: { steps: Step[] };
  timeline: Timeline;
  operators: Operators;
  benchmarks: Benchmarks;
  compiled: Compiled;
  findings: FindingHistory;
  schema: Schema;
  query: QueryResult;
  csv: { text: string };
  /** `revision` changes when runs, reports or findings come or go. */
  status: { revision: string; hasBenchmarks: boolean; hasCompiled: boolean };
}

export type Parameters = Record<string, string>;

/** What index.html holds: for the explorer only a title, and for a report all that it can show. */
export type Embedded = { title: string; version: string } & (
  | { documents?: undefined }
  | (Overview & { documents: { name: keyof Documents; parameters: Parameters; content: unknown }[] })
);
