// The order of the table of trials.
import { type Cell, type Column, cell } from "./document";

function compare(a: number | string, b: number | string): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return String(a) < String(b) ? -1 : Number(String(a) > String(b));
}

/** A number for each value, in their order. */
function ordinals(values: Cell[]): Cell[] {
  if (!values.some((value) => typeof value === "string")) return values;
  const sorted = values.filter((value) => value !== null).sort(compare);
  const places = new Map<Cell, number>(sorted.map((value, place) => [value, place]));
  return values.map((value) => places.get(value) ?? null);
}

/** What each trial is sorted by. Those without a value come last in either direction. */
export function sortKeys(count: number, column: Column, descending: boolean): Float64Array {
  const numbered = { ...column, values: ordinals(column.values) };
  const keys = new Float64Array(count);
  for (let trial = 0; trial < count; ++trial) {
    const key = cell(numbered, trial);
    keys[trial] = key === null ? Number.MAX_VALUE : descending ? -Number(key) : Number(key);
  }
  return keys;
}

/** The first `count` trials by their keys. Bare numbers sort ten times faster than trials do. */
export function firstTrials(trials: number[], keys: Float64Array, count: number): number[] {
  const keyOf = (trial: number) => keys[trial] ?? 0;
  const last = new Float64Array(trials.map(keyOf)).sort()[count - 1] ?? Infinity;
  return trials
    .filter((trial) => keyOf(trial) <= last)
    .sort((a, b) => keyOf(a) - keyOf(b))
    .slice(0, count);
}
