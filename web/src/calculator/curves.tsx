import { areaY, dot, line, ruleX } from "@observablehq/plot";
import { Card } from "../components/card";
import { Chart, axis } from "../components/chart";
import * as format from "../format";
import type { CurvePoint, Explained } from "./model";

interface CurveProps {
  label: string;
  points: CurvePoint[];
  now: number;
  occupancy: number;
  /** How many of the points' units make one of the axis. */
  unit?: number;
}

function Curve({ label, points, now, occupancy, unit = 1 }: CurveProps) {
  const x = (point: CurvePoint) => point.value / unit;
  const steps = { x, y: "occupancy", curve: "step-before" } as const;
  // Each point ends a step, so the first step needs its start.
  const whole = [...points.slice(0, 1).map((first) => ({ ...first, value: 0 })), ...points];
  const title = (point: CurvePoint) =>
    `${point.value}: ${point.percent}, ${format.plural(point.blocks_per_sm, "block")}`;
  const options = () => ({
    height: 210,
    marginLeft: 42,
    marginRight: 10,
    marginTop: 10,
    x: { ...axis(label), ticks: 4, zero: true },
    y: {
      ...axis(null),
      domain: [0, 1],
      ticks: [0, 0.25, 0.5, 0.75, 1],
      tickFormat: format.percent,
      grid: true,
    },
    marks: [
      areaY(whole, { ...steps, fill: "var(--accent)", fillOpacity: 0.1 }),
      line(whole, { ...steps, stroke: "var(--accent)", strokeWidth: 2 }),
      ruleX([now / unit], { stroke: "var(--muted)", strokeDasharray: "3 3" }),
      dot([[now / unit, occupancy]], { r: 5, fill: "var(--default)", stroke: "var(--surface)" }),
      dot(points, { x, y: "occupancy", r: 6, fill: "transparent", title }),
    ],
  });
  return <Chart label={`Occupancy against ${label}`} options={options} inputs={[points]} />;
}

export function Curves({ entry }: { entry: Explained }) {
  const { curves, occupancy } = entry;
  return (
    <Card title="If one thing changed" note="Occupancy, with this launch marked.">
      <div class="curves">
        <Curve
          label="Threads per block"
          points={curves.block}
          now={entry.block}
          occupancy={occupancy}
        />
        <Curve
          label="Registers per thread"
          points={curves.registers}
          now={entry.registers}
          occupancy={occupancy}
        />
        <Curve
          label="Shared memory per block, KiB"
          points={curves.shared_bytes}
          now={entry.static_shared + entry.dynamic_shared}
          occupancy={occupancy}
          unit={1024}
        />
      </div>
    </Card>
  );
}
