// The calculator's questions and answers. The model itself is the daemon's; none of it is here.
import { call, useAnswer } from "../daemon";

export interface Architecture {
  name: string;
  vendor: string;
  has_wgp: boolean;
  /** The inputs that apply to it, with their limits. */
  ranges: Record<string, [number, number] | undefined>;
}

/** An architecture or, with an SM count, a GPU. */
export interface Target {
  name: string;
  arch: string;
  sm_count?: number;
}

export interface Catalogue {
  architectures: Architecture[];
  gpus: Required<Target>[];
  /** The one that was asked for, under its usual name. */
  target: Target;
}

export interface CurvePoint {
  value: number;
  blocks_per_sm: number;
  occupancy: number;
  percent: string;
}

export interface Entry {
  name?: string;
  short_name?: string;
  arch: string;
  compiled_for?: string;
  block: number;
  block_assumed: boolean;
  registers: number;
  static_shared: number;
  dynamic_shared: number;
  spill_bytes: number;
  barriers: number;
  max_threads: number;
  required_block?: number[];
  cluster?: number[];
  sgprs?: number;
  agprs?: number;
  wave_size?: number;
  cu_mode?: boolean;
  spills_unknown?: boolean;
  /** Why it cannot launch although its blocks fit. */
  refusal?: string;
  blocks_per_sm: number;
  warps_per_sm: number;
  max_warps_per_sm: number;
  waves_per_simd?: number;
  occupancy: number;
  percent: string;
  limiters: string[];
  reason?: string;
  warnings?: string[];
  waves?: { count: number };
  /** In the command line's words. */
  text: Record<"place" | "block" | "block_source" | "limiters" | "spills", string> &
    Partial<Record<"waves" | "conclusion", string>>;
}

export interface Explained extends Entry {
  limits: Record<string, number>;
  advice: { kind: string; text: string }[];
  curves: Record<"block" | "registers" | "shared_bytes", CurvePoint[]>;
  assumptions: string[];
  note: string;
}

export interface Listing {
  kernels: Entry[];
  total_kernels: number;
  warnings: string[];
  assumptions: string[];
}

export type Question = Record<string, unknown>;

export function questionFor({ name, sm_count }: Target): Question {
  return { [sm_count ? "gpu" : "arch"]: name };
}

export function ask<T>(question: Question, signal: AbortSignal) {
  return call<T>("POST", "occupancy", question, signal);
}

/** Asks again whenever the question changes. Without a question, there is no value. */
export function useOccupancy<T>(question: Question | undefined) {
  return useAnswer(
    async (signal) => question && (await ask<T>(question, signal)),
    [JSON.stringify(question)],
  );
}
