// A figure that the terminal shows too comes worded from the server, and is only typeset here. The
// other functions are for the rest, such as a chart's axes, and follow the same rules.
export const absent = "–";

/** A text of the server with the signs that a terminal lacks: `1.51×`, `23.4 µs`. */
export const typeset = (text: string) =>
  text.replace(/(?<![\w=.])(\d+\.\d\d)x\b/g, "$1×").replace(/(?<=\d) us\b/g, " µs");

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Three significant digits, and never an exponent. */
function digits(value: number): string {
  return value >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

export function time(us: number | null | undefined): string {
  if (us === null || us === undefined) return absent;
  if (us < 0.9995) return `${digits(us * 1e3)} ns`;
  if (us < 999.5) return `${digits(us)} µs`;
  return us < 999500 ? `${digits(us / 1e3)} ms` : `${digits(us / 1e6)} s`;
}

/** A time without its trailing zeros, for an axis. */
export function timeTick(us: number): string {
  return us === 0 ? "0" : time(us).replace(/\.0+ |(\.\d*?[1-9])0+ /, "$1 ");
}

export const ratio = (value: number) => `${value.toFixed(2)}×`;
export const count = (value: number) => value.toLocaleString("en-US");
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const halfToEven = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
});
export const percent = (share: number) => `${halfToEven.format(share * 100)}%`;
export const words = (name: string) => name.replaceAll("_", " ");
export const version = (hash: string) => hash.slice(0, 8);

export function bytes(value: number): string {
  return value < 1024 ? `${value} B` : `${Number((value / 1024).toFixed(1))} KiB`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return "< 1 s";
  if (seconds < 120) return `${seconds.toFixed(0)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function date(unixSeconds: number): string {
  return new Date(unixSeconds * 1000).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

/** `16×16`, without trailing axes of 1. */
export function dimensions(extents: number[]): string {
  const used = Math.max(1, extents.findLastIndex((extent) => extent !== 1) + 1);
  return extents.slice(0, used).join("×");
}

/** A size or a config as the command line takes it: `nx=1024,ny=768`. */
export function assignments(values: Record<string, number | string>, separator = ","): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(separator);
}

export const size = (extents: Record<string, number>) => assignments(extents, ", ") || "no size";

const backends: Record<string, string> = { cuda: "CUDA", hip: "HIP", opencl: "OpenCL" };

export function device({ name, backend }: { name: string; backend: string }): string {
  return `${name} (${backends[backend] ?? backend})`;
}

/** Who asked for a change. What is not known is left out. */
export type Label = Partial<Record<"user" | "host" | "commit" | "note", string>>;

/** `user@host at 1a2b3c4d: a note` */
export function label({ user, host, commit, note }: Label): string {
  const joined = (separator: string, ...parts: (string | undefined)[]) =>
    parts.filter(Boolean).join(separator);
  const shortCommit = commit?.replace(/^(.{8})[0-9a-f]*/, "$1");
  return joined(": ", joined(" at ", joined("@", user, host), shortCommit), note);
}
