// A sweep in the daemon's queue, as /v1/openapi.json describes it.
import { useGet } from "../daemon";
import type { Label } from "../format";
import type { Config, Size } from "../report/document";

export interface Progress {
  phase: string;
  size: Size;
  size_index: number;
  size_count: number;
  tried: number;
  planned: number;
  seconds_left: number | null;
  best: { config: Config; time_us: number } | null;
  notes: string[];
}

export interface Sweep {
  id: number;
  kernel: string;
  /** Null for whichever version is current when it starts. */
  hash: string | null;
  draft: boolean;
  by: Label;
  device_key: string;
  state: "queued" | "running" | "cancelling" | "done" | "failed" | "cancelled";
  origin: string;
  priority: number;
  request: { device: string; sizes: Size[]; budget: number | null; strategy: string };
  error: string;
  queued_at: number;
  started_at: number | null;
  finished_at: number | null;
  progress: Progress | null;
}

export interface Device {
  key: string;
  name: string;
  backend: string;
}

/** None until they are known, which can take the daemon seconds after its start. */
export function useDevices(): Device[] {
  return useGet<{ devices: Device[] }>("devices").value?.devices ?? [];
}
