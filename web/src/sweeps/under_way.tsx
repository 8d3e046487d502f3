import { link } from "../address";
import { Card } from "../components/card";
import { ConfigChips, Figure } from "../components/figures";
import { Remarks } from "../components/remarks";
import * as format from "../format";
import { State, SweepAction, askedBy, deviceName, sizesText } from "./parts";
import type { Device, Progress, Sweep } from "./sweep";

function Figures({ progress }: { progress: Progress }) {
  const { phase, size, size_index, size_count, tried, planned, seconds_left, best } = progress;
  const where = size_count > 1 ? ` (size ${size_index + 1} of ${size_count})` : "";
  return (
    <>
      <progress aria-label="Configs tried" max={Math.max(1, planned)} value={tried} />
      <dl class="figures">
        <Figure label="Best so far" value={format.time(best?.time_us)}>
          {best && <ConfigChips config={best.config} />}
        </Figure>
        <Figure label="Configs tried" value={format.count(tried)}>
          of at most {format.count(planned)}; {phase} at {format.size(size) + where}
        </Figure>
        <Figure
          label="Time left"
          value={seconds_left === null ? format.absent : format.duration(seconds_left)}
        >
          {size_count > 1 ? "to search all sizes" : "to search"}, at this pace
        </Figure>
      </dl>
    </>
  );
}

export function UnderWay({ sweep, devices }: { sweep: Sweep; devices: Device[] }) {
  const { id, kernel, device_key: device, progress } = sweep;
  const note = (
    <>
      {[deviceName(sweep, devices), sizesText(sweep), askedBy(sweep)].filter(Boolean).join(" · ")}{" "}
      <State sweep={sweep} />
    </>
  );
  const controls = (
    <>
      {progress?.best && (
        <a
          class="button"
          href={link(["kernels", kernel], {
            sweep: id,
            device,
            size: format.assignments(progress.size),
          })}
        >
          Report so far
        </a>
      )}
      <SweepAction sweep={sweep} />
    </>
  );
  return (
    <Card title={`Sweep ${id}: ${kernel}`} note={note} controls={controls}>
      {progress?.phase === "waiting" ? (
        <p class="muted">Another process is timing on this device; the sweep goes on after it.</p>
      ) : (
        progress && <Figures progress={progress} />
      )}
      {!!progress?.notes.length && (
        <Remarks items={progress.notes.map((text) => ({ level: "note", text }))} />
      )}
    </Card>
  );
}
