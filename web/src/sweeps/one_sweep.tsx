// A sweep's own page: how it ended, its notes, and the way to the very results that it made.
import { useEffect } from "preact/hooks";
import { link } from "../address";
import { Card } from "../components/card";
import { Remarks } from "../components/remarks";
import { Loaded } from "../components/states";
import { call, useAnswer } from "../daemon";
import * as format from "../format";
import type { Size } from "../report/document";
import { State, SweepAction, askedBy, deviceName, sizesText, took } from "./parts";
import { type Device, type Sweep, useDevices } from "./sweep";
import { UnderWay } from "./under_way";

interface Outcome {
  kept: boolean;
  notes: string[];
  series: { id: number; version: string; size: Size; concluded: boolean }[];
}

interface EndedProps {
  sweep: Sweep;
  outcome: Outcome;
  devices: Device[];
}

const reportLink = ({ kernel }: Sweep, series: number) => link(["kernels", kernel], { series });

function Reports({ sweep, outcome: { kept, series } }: Omit<EndedProps, "devices">) {
  if (series.length > 0) {
    return (
      <p class="actions">
        {series.map(({ id, size, version, concluded }) => (
          <a
            key={id}
            class="button"
            href={reportLink(sweep, id)}
            title={`Version ${format.version(version)}`}
          >
            Report at {format.size(size)}
            {!concluded && " (unfinished)"}
          </a>
        ))}
      </p>
    );
  }
  if (kept || sweep.state !== "done") return <p class="muted">It has no results to show.</p>;
  return (
    <p class="muted">
      The daemon knows which results a sweep made only for its latest 100. This one&apos;s are among{" "}
      <a href={link(["kernels", sweep.kernel])}>the kernel&apos;s reports</a>.
    </p>
  );
}

function EndedSweep({ sweep, outcome, devices }: EndedProps) {
  const { id, kernel, started_at, finished_at, error } = sweep;
  const facts = [
    deviceName(sweep, devices),
    sizesText(sweep),
    finished_at && format.date(finished_at),
    started_at && `took ${took(sweep)}`,
    askedBy(sweep),
  ];
  const note = (
    <>
      {facts.filter(Boolean).join(" · ")} <State sweep={sweep} />
    </>
  );
  return (
    <Card title={`Sweep ${id}: ${kernel}`} note={note} controls={<SweepAction sweep={sweep} />}>
      {error && <pre class="problem">{error}</pre>}
      {outcome.notes.length > 0 && (
        <Remarks items={outcome.notes.map((text) => ({ level: "note", text }))} />
      )}
      <Reports sweep={sweep} outcome={outcome} />
    </Card>
  );
}

/** With `toReport`, a sweep that ended well leads straight on to the report of its first size. */
export function OneSweep({ id, toReport }: { id: string; toReport: boolean }) {
  const devices = useDevices();
  async function load(signal: AbortSignal) {
    const path = `sweeps/${encodeURIComponent(id)}`;
    const sweep = await call<Sweep>("GET", path, undefined, signal);
    return { sweep, outcome: await call<Outcome>("GET", `${path}/outcome`, undefined, signal) };
  }
  const answer = useAnswer(load, [id], true);
  useEffect(() => {
    if (!toReport || !answer.value) return;
    const { sweep, outcome } = answer.value;
    const first = sweep.error ? undefined : outcome.series[0];
    location.replace(first ? reportLink(sweep, first.id) : link(["sweeps", id]));
  }, [answer.value]);
  return (
    <Loaded answer={answer}>
      {({ sweep, outcome }) =>
        sweep.finished_at === null ? (
          <UnderWay sweep={sweep} devices={devices} />
        ) : (
          <EndedSweep sweep={sweep} outcome={outcome} devices={devices} />
        )
      }
    </Loaded>
  );
}
