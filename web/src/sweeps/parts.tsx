// What the lists of sweeps and a sweep's own page share.
import { link } from "../address";
import { ActionButton } from "../components/action_button";
import { Badge, type Tone } from "../components/figures";
import { Problem } from "../components/states";
import { call, useAction } from "../daemon";
import * as format from "../format";
import type { Device, Sweep } from "./sweep";

const tones: Partial<Record<Sweep["state"], Tone>> = {
  running: "accent",
  done: "good",
  failed: "bad",
};

export function State({ sweep: { state } }: { sweep: Sweep }) {
  return <Badge tone={tones[state] ?? "plain"}>{state}</Badge>;
}

export function deviceName({ device_key }: Sweep, devices: Device[]): string {
  const device = devices.find(({ key }) => key === device_key);
  return device ? format.device(device) : device_key;
}

export function sizesText({ request: { sizes } }: Sweep): string {
  if (sizes.length > 1) return format.plural(sizes.length, "size");
  return sizes[0] ? format.size(sizes[0]) : "the spec's size";
}

/** Who asked for it, and whether as a draft; empty if neither is known. */
export function askedBy({ draft, by }: Sweep): string {
  const label = format.label(by);
  return [draft && "a draft", label && `by ${label}`].filter(Boolean).join(" ");
}

/** From its first start, so a restart of the daemon is part of it. */
export function took({ started_at, finished_at }: Sweep): string {
  return started_at && finished_at ? format.duration(finished_at - started_at) : format.absent;
}

async function queueAgain({ kernel, hash, draft, request, device_key, origin, priority }: Sweep) {
  const version = draft ? { draft, ...(hash && { hash }) } : {};
  const order = { ...request, ...version, kernel, device: request.device || device_key };
  await call("POST", "sweeps", origin === "user" ? { ...order, priority } : order);
  location.hash = link(["sweeps"]);
}

/** The one thing that can be done to a sweep in its state, if there is one. */
export function SweepAction({ sweep, small }: { sweep: Sweep; small?: boolean }) {
  const { busy, error, run } = useAction();
  const { id, state, finished_at } = sweep;
  if (state === "done") return null;
  const act = () => (finished_at === null ? call("DELETE", `sweeps/${id}`) : queueAgain(sweep));
  return (
    <>
      <ActionButton
        class={small ? "small" : undefined}
        disabled={busy || state === "cancelling"}
        onPress={() => run(act)}
      >
        {finished_at === null ? "Cancel" : state === "cancelled" ? "Resume" : "Retry"}
      </ActionButton>
      <Problem error={error} />
    </>
  );
}
