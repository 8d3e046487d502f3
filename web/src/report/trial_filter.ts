// The filter of the table of trials: `time_us<1ms bx=32 spill`.
import type { Cell, Column } from "./document";

/** What each unit of an operand is worth in a column's own. Names are in lower case. */
type Units = Record<string, number>;

export interface NamedColumn extends Column {
  name: string;
  units?: Units;
  /** What a trial without a value has. */
  otherwise?: number;
}

export const timeUnits: Units = { ns: 1e-3, us: 1, µs: 1, μs: 1, ms: 1e3, s: 1e6 };
export const byteUnits: Units = { b: 1, k: 1024, kb: 1024, kib: 1024 };
export const shareUnits: Units = { "%": 0.01 };

const comparisons: Record<string, (difference: number) => boolean> = {
  "=": (difference) => difference === 0,
  "==": (difference) => difference === 0,
  "!=": (difference) => difference !== 0,
  "<": (difference) => difference < 0,
  "<=": (difference) => difference <= 0,
  ">": (difference) => difference > 0,
  ">=": (difference) => difference >= 0,
};
const operators = "==|!=|<=|>=|=|<|>";

type Test = (trial: number) => boolean;

/** Tests each distinct value once, however many trials have it. */
function testOf(column: Column, passes: (value: Cell) => boolean): Test {
  const passed = column.values.map(passes);
  return (trial) => passed[column.codes ? (column.codes[trial] ?? 0) : trial] ?? false;
}

function findColumn(name: string, columns: NamedColumn[]): NamedColumn {
  const column =
    columns.find((each) => each.name === name) ??
    columns.find((each) => each.name.toLowerCase() === name.toLowerCase()) ??
    columns.find((each) => each.name.split("_")[0] === name.toLowerCase());
  if (column) return column;
  const known = columns.map((each) => each.name).join(", ");
  throw new Error(`There is no column "${name}". There are: ${known}.`);
}

/** In the column's unit; NaN if it is no number, or has a unit that the column lacks. */
function numberOf(operand: string, { units }: NamedColumn): number {
  const [, digits, unit] = /^([-+]?[\d.]+(?:e[-+]?\d+)?)(.*)$/.exec(operand.toLowerCase()) ?? [];
  // No share is above 1, so `occupancy<50` can only mean percent.
  const implied = units === shareUnits && Number(digits) > 1 ? 0.01 : 1;
  // Without the rounding, 0.07 * 100 and 7 would differ.
  return Number((Number(digits) * (unit ? (units?.[unit] ?? NaN) : implied)).toPrecision(15));
}

function testColumn(column: NamedColumn, operator: string, operand: string): Test {
  const holds = comparisons[operator] ?? (() => false);
  const number = numberOf(operand, column);
  const hasText = column.values.some((value) => typeof value === "string");
  const isOrder = /[<>]/.test(operator);
  if (isNaN(number) && (isOrder || !hasText)) {
    const units = column.units ? `, which may end in ${Object.keys(column.units).join(", ")}` : "";
    throw new Error(`${column.name}${operator} needs a number${units}; "${operand}" is none.`);
  }
  return testOf(column, (given) => {
    const value = given ?? column.otherwise;
    if (typeof value === "number") return holds(value - number);
    if (value === undefined || isOrder) return false;
    return holds(Number(value.toLowerCase() !== operand.toLowerCase()));
  });
}

/** `bx=32` and `registers>64` test a column. Any other word is looked for in every text. */
function parseTerm(term: string, columns: NamedColumn[]): Test {
  const [, name, operator = "", operand] =
    new RegExp(`^(\\w+)(${operators})(.*)$`).exec(term) ?? [];
  if (name !== undefined) {
    const column = findColumn(name, columns);
    return operand ? testColumn(column, operator, operand) : () => true;
  }
  const word = term.toLowerCase();
  const has = (value: Cell) => typeof value === "string" && value.toLowerCase().includes(word);
  const tests = columns.filter(({ values }) => values.some(has)).map((each) => testOf(each, has));
  return (trial) => tests.some((test) => test(trial));
}

/** The trials that pass every term of the filter. Throws for a term that makes no sense. */
export function filterTrials(trials: number[], columns: NamedColumn[], filter: string): number[] {
  const units = Object.keys({ ...timeUnits, ...byteUnits, ...shareUnits }).join("|");
  const terms = filter
    .replace(new RegExp(`\\s*(${operators})\\s*`, "g"), "$1")
    .replace(new RegExp(`(\\d)\\s+(${units})(?=$|[\\s,])`, "gi"), "$1$2")
    .split(/[\s,]+/);
  const tests = terms.filter(Boolean).map((term) => parseTerm(term, columns));
  return trials.filter((trial) => tests.every((test) => test(trial)));
}
