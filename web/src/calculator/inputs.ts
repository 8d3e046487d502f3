// What the address holds of a kernel and its launch, and how that becomes a question.
import type { Query } from "../address";
import type { Architecture, Entry, Question, Target } from "./model";

/** The target that the form is for. */
export interface Setting {
  target: Target;
  arch: Architecture;
}

export interface Input {
  name: string;
  label: string;
  hint?: string;
  /** A file's kernel has its own value of a `kernel` input. A `grid` input needs an SM count. */
  about: "kernel" | "launch" | "grid";
  /** What it holds when the address has neither a value nor a file's kernel. */
  start?: string;
  /** Of an input that the architecture's ranges do not list. */
  applies?: (setting: Setting) => boolean;
}

const always = () => true;

// prettier-ignore
const inputs: Input[] = [
  { about: "launch", name: "block", label: "Threads", hint: "per block", start: "256" },
  { about: "kernel", name: "registers", label: "Registers", hint: "per thread", start: "72" },
  { about: "kernel", name: "static_shared", label: "Static shared", hint: "bytes" },
  { about: "launch", name: "dynamic_shared", label: "Dynamic shared", hint: "bytes" },
  { about: "launch", name: "max_dynamic_shared", label: "Dynamic opt-in", hint: "bytes" },
  { about: "launch", name: "carveout", label: "Carve-out", hint: "%" },
  { about: "kernel", name: "barriers", label: "Barriers" },
  { about: "kernel", name: "sgprs", label: "SGPRs" },
  { about: "kernel", name: "agprs", label: "AGPRs" },
  { about: "kernel", name: "wave_size", label: "Wave size", hint: "32 or 64",
    applies: ({ arch }) => arch.has_wgp },
  { about: "kernel", name: "spill_bytes", label: "Spilled", hint: "bytes", applies: always },
  { about: "kernel", name: "max_threads", label: "Launch bounds", hint: "threads", applies: always },
  { about: "kernel", name: "required_block", label: "Required block", applies: always },
  { about: "launch", name: "cluster", label: "Cluster", hint: "blocks" },
  { about: "kernel", name: "required_cluster", label: "Required cluster",
    applies: ({ arch }) => "cluster" in arch.ranges },
  { about: "grid", name: "grid", label: "Grid", hint: "blocks", applies: always },
  { about: "grid", name: "sm_count", label: "SMs", applies: ({ target }) => !target.sm_count },
];

export function inputsOf(setting: Setting): Input[] {
  return inputs.filter(({ name, applies }) => applies?.(setting) ?? name in setting.arch.ranges);
}

export function textOf(input: Input, query: URLSearchParams): string {
  const start = query.has("file") || query.has("name") ? undefined : input.start;
  return (query.get(input.name) ?? start ?? "").trimStart();
}

/** The inputs of these kinds. The daemon reads `16x16` and `48K`, and judges what is wrong. */
export function questionOf(setting: Setting, query: URLSearchParams, kinds: Input["about"][]) {
  const question: Question = {};
  for (const input of inputsOf(setting).filter(({ about }) => kinds.includes(about))) {
    const text = textOf(input, query).trim();
    if (text) question[input.name] = /^-?\d+$/.test(text) ? Number(text) : text;
  }
  if (kinds.includes("kernel") && setting.arch.has_wgp && query.has("cu_mode")) {
    question.cu_mode = true;
  }
  if (kinds.includes("kernel") && query.has("spills_unknown") && !question.spill_bytes) {
    question.spills_unknown = true;
  }
  return question;
}

/** Takes a kernel's numbers out of the address. */
export const noNumbers: Query = {
  ...Object.fromEntries(inputs.filter((i) => i.about === "kernel").map(({ name }) => [name, null])),
  cu_mode: null,
  spills_unknown: null,
  edited: null,
};

/** Takes a file, its kernel and the state of its table out of the address. */
export const noFile: Query = {
  ...noNumbers,
  ...{ file: null, origin: null, find: null, page: null, name: null, arch: null },
};

/** The address of a file's kernel. It has the numbers, so that a link outlasts the file. */
export function queryOf(kernel: Entry): Query {
  return {
    name: kernel.name,
    arch: kernel.compiled_for,
    edited: null,
    registers: kernel.registers,
    static_shared: kernel.static_shared || null,
    spill_bytes: kernel.spill_bytes || null,
    barriers: kernel.barriers || null,
    max_threads: kernel.max_threads || null,
    required_block: kernel.required_block?.join("x"),
    required_cluster: kernel.cluster?.join("x"),
    sgprs: kernel.sgprs,
    agprs: kernel.agprs,
    wave_size: kernel.wave_size,
    cu_mode: kernel.cu_mode ? 1 : null,
    spills_unknown: kernel.spills_unknown ? 1 : null,
  };
}
