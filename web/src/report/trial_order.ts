// Which trials the table shows, and in what order.
import { type Cell, type Column, cell } from "./document";

export type NamedColumn = Column & { name: string };

const comparisons: Record<string, (difference: number) => boolean> = {
  "=": (difference) => difference === 0,
  "!=": (difference) => difference !== 0,
  "<": (difference) => difference < 0,
  "<=": (difference) => difference <= 0,
  ">": (difference) => difference > 0,
  ">=": (difference) => difference >= 0,
};

function compare(a: number | string, b: number | string): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return String(a) < String(b) ? -1 : Number(String(a) > String(b));
}

/** Tests each distinct value once, however many trials have it. */
function testOf(column: Column, passes: (value: Cell) => boolean): (trial: number) => boolean {
  const passed = column.values.map(passes);
  return (trial) => passed[column.codes ? (column.codes[trial] ?? 0) : trial] ?? false;
}

/** `bx=32` and `registers>64` test a column. Any other word is looked for in every text. */
function parseTerm(term: string, columns: NamedColumn[]): (trial: number) => boolean {
  const [, name, operator = "", operand = ""] = /^(\w+)(!=|<=|>=|=|<|>)(.*)$/.exec(term) ?? [];
  const holds = comparisons[operator];
  if (name === undefined || !holds) {
    const word = term.toLowerCase();
    const has = (value: Cell) => typeof value === "string" && value.toLowerCase().includes(word);
    const tests = columns.filter(({ values }) => values.some(has)).map((each) => testOf(each, has));
    return (trial) => tests.some((test) => test(trial));
  }
  const column =
    columns.find((each) => each.name === name) ??
    columns.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!column) {
    const known = columns.map((each) => each.name).join(", ");
    throw new Error(`There is no column "${name}". There are: ${known}.`);
  }
  if (operand === "") return () => true;
  const number = operand.endsWith("%") ? Number(operand.slice(0, -1)) / 100 : Number(operand);
  return testOf(
    column,
    (value) =>
      value !== null &&
      holds(compare(value, typeof value === "number" && !isNaN(number) ? number : operand)),
  );
}

/** The trials that pass every term of the filter. Throws for a column that is not there. */
export function filterTrials(trials: number[], columns: NamedColumn[], filter: string): number[] {
  const terms = filter.replace(/\s*(!=|<=|>=|=|<|>)\s*/g, "$1").split(/[\s,]+/);
  const tests = terms.filter(Boolean).map((term) => parseTerm(term, columns));
  return trials.filter((trial) => tests.every((test) => test(trial)));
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
