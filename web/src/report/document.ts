// The report document, as lib/report writes it and docs/reports.md describes it. Each `text` holds
// figures as the server has worded them.
export type Config = Record<string, number | string>;
export type Size = Record<string, number>;

export interface Trial {
  config: Config;
  status: string;
  reason: string;
  time_us: number | null;
  low_us: number | null;
  high_us: number | null;
  samples: number;
  launch: { grid: number[]; block: number[]; shared_bytes: number };
  resources: { registers: number; static_shared: number; spill_bytes: number };
  occupancy: number;
  limiters: string[];
  /** Hardware counters and energy, where they were measured. */
  metrics: Record<string, number>;
  /** Each is empty where it is not known. */
  text: { time: string; interval: string; occupancy: string; counters: [string, string][] };
}

export interface Gain {
  ratio: number;
  low: number;
  high: number;
  /** Null where the times have no intervals. */
  significant: boolean | null;
  /** `value` is a ratio, `a tie` or `same config`, and `whole` has the range too. */
  text: { value: string; range: string; whole: string };
}

/** What applications get at a series' size and device. */
export interface Served {
  /** Null if there is no plan. */
  config: Config | null;
  /** Null if that config was not tried in the series. */
  trial: Trial | null;
  pinned: boolean;
  is_winner: boolean;
  /** The spec has been edited so that the winner is ruled out. */
  winner_excluded: boolean;
  /** How many times as long as the winner it takes. */
  slowdown: Gain | null;
  text: string;
}

export interface Pin {
  /** Null for all sizes. */
  size: Size | null;
  config: Config;
  at: number;
  served: boolean;
  why_not: string;
}

export interface Series {
  id: number;
  version: string;
  current: boolean;
  device: { key: string; name: string; backend: string };
  size: Size;
  objective: string;
  timer: string;
  cache: string;
  concluded_at: number | null;
  trial_count: number;
  imported_from: string | null;
  /** Why it should be swept again. */
  stale: string | null;
  best: Trial | null;
  default: Trial | null;
  occupancy_pick: Trial | null;
  gain_over_default: Gain | null;
  gain_over_occupancy_pick: Gain | null;
  /** Null unless it was measured for the current spec. */
  served: Served | null;
  /** `best` is what to call that trial. */
  text: { device: string; version: string; timing: string; best: string };
}

export type Cell = number | string | null;

/** Trial `i` has `values[codes[i]]`, or `values[i]` where there are no codes. */
export interface Column {
  values: Cell[];
  codes?: number[];
  /** One for each value. */
  texts?: string[];
}

export interface Trials {
  count: number;
  config: (Column & { name: string })[];
  columns: Record<
    | "status"
    | "reason"
    | "time_us"
    | "low_us"
    | "high_us"
    | "tied"
    | "block"
    | "grid"
    | "threads"
    | "registers"
    | "spill_bytes"
    | "shared_bytes"
    | "occupancy"
    | "limiter",
    Column
  >;
}

export interface Effect {
  name: string;
  share: number;
  values: { value: number | string; best_us: number; trials: number }[];
  text: { share: string };
}

export interface Comparison {
  series: number;
  differs_in: "device" | "backend" | "version";
  /** Whether the two series' times may be ranked against each other. */
  comparable: boolean;
  same_size: boolean;
  common_configs: number;
  rank_correlation: number | null;
  /** How much slower than the best each side's winner is on the other side. */
  loss_there: Gain | null;
  loss_here: Gain | null;
  /** The ratios of those two. */
  our_best_there: number | null;
  their_best_here: number | null;
  /** How many times as fast our winner is as theirs, if they are comparable. */
  gain: Gain | null;
  text: { ours: string; theirs: string; summary: string };
  /** Times of common configs, here and there. */
  pairs_us: [number, number][];
}

export interface Analysis {
  series: Series;
  status_counts: Record<string, number>;
  ties: Trial[];
  /** Why the winner won although another config took less time; empty if none did. */
  slower_winner: string;
  /** Those on the series' device, the ones that bear on its size first. */
  pins: Pin[];
  trust: { topic: string; level: "ok" | "note" | "warning"; text: string }[];
  /** Why the winner wins; empty without metrics. */
  explanation: string;
  importance: Effect[];
  best_so_far: { trial: number; time_us: number }[];
  /** `loss` is that of this report's winner at the other size, and `slowdown` its ratio. */
  across_sizes: { series: number; loss: Gain | null; slowdown: number | null }[];
  comparisons: Comparison[];
  /** `ratio` is the winner's time over that of the last version's. */
  last_version: { ratio: number; significant: boolean; text: string } | null;
  code: { title: string; text: string }[];
  trials: Trials;
}

export interface Report {
  kernel: { name: string; description: string; has_spec: boolean; private_source: boolean };
  series: Series[];
  /** Null until something has been tried. */
  analysis: Analysis | null;
}

/** Whether two configs or two sizes are equal. */
export function same(a: Config | null | undefined, b: Config | null | undefined): boolean {
  if (!a || !b) return !a && !b;
  return Object.keys({ ...a, ...b }).every((name) => a[name] === b[name]);
}

export function cell(column: Column, trial: number): Cell {
  return column.values[column.codes ? (column.codes[trial] ?? 0) : trial] ?? null;
}

export function configOf(trials: Trials, trial: number): Config {
  return Object.fromEntries(
    trials.config.map((column) => [column.name, cell(column, trial) ?? ""]),
  );
}
