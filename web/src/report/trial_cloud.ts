// Every timed trial as a dot, for charts of time against something.
import { type Markish, dot, line, pointer } from "@observablehq/plot";
import * as format from "../format";
import { type Trials, cell, configOf } from "./document";

export interface Point {
  trial: number;
  x: number;
  time_us: number;
}

/** With more trials than this, one dot stands for all that it would hide. */
const crowd = 2000;

/** Of trials that would hide each other, the first; so a chart has a few thousand dots at most. */
export function visiblePoints(trials: Trials, xOf: (trial: number) => number): Point[] {
  const timeOf = (trial: number) => Number(cell(trials.columns.time_us, trial));
  let [right, fastest, slowest] = [0, Infinity, 0];
  for (let trial = 0; trial < trials.count; ++trial) {
    const time_us = timeOf(trial);
    if (time_us <= 0) continue;
    right = Math.max(right, xOf(trial));
    fastest = Math.min(fastest, time_us);
    slowest = Math.max(slowest, time_us);
  }
  const span = Math.log(slowest / fastest) || 1;
  const points = new Map<number, Point>();
  for (let trial = 0; trial < trials.count; ++trial) {
    const time_us = timeOf(trial);
    if (time_us <= 0) continue;
    const x = xOf(trial);
    const row = Math.round((Math.log(time_us / fastest) / span) * 44);
    const spot = trials.count > crowd ? Math.round((x / (right || 1)) * 70) * 100 + row : trial;
    if (!points.has(spot)) points.set(spot, { trial, x, time_us });
  }
  return [...points.values()];
}

export function cloud(trials: Trials, points: Point[]): Markish {
  const at = { x: "x", y: "time_us" };
  const title = ({ trial, time_us }: Point) =>
    `${format.time(time_us)}\n${format.assignments(configOf(trials, trial), " ")}`;
  if (trials.count <= crowd) {
    const fillOpacity = points.length > 300 ? 0.4 : 0.65;
    return dot(points, { ...at, r: 2.5, fill: "var(--dots)", fillOpacity, title });
  }
  // Thousands of circles draw slowly, so these are one path of strokes with no length and round
  // ends. Only the one under the pointer becomes a circle.
  const strokes = points.flatMap((point) => [point, point, {}]);
  return [
    line(strokes, { ...at, stroke: "var(--dots)", strokeWidth: 5, strokeOpacity: 0.5 }),
    dot(points, pointer({ ...at, r: 5, maxRadius: 5, fill: "var(--dots)", title })),
  ];
}
