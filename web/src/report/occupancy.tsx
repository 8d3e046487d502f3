import { setQuery } from "../address";
import { Card } from "../components/card";
import { Chart, axis, logAxis } from "../components/chart";
import { Choice, type Option } from "../components/controls";
import * as format from "../format";
import { type Trial, cell } from "./document";
import { Legend, contenderMarks } from "./roles";
import type { SectionProps } from "./section";
import { cloud, visiblePoints } from "./trial_cloud";

const measures = [
  { column: "occupancy", label: "Occupancy", of: (trial: Trial) => trial.occupancy },
  {
    column: "threads",
    label: "Threads per block",
    of: (trial: Trial) => trial.launch.block.reduce((a, b) => a * b),
  },
  { column: "registers", label: "Registers", of: (trial: Trial) => trial.resources.registers },
] as const;

export function TimeAgainstOccupancy({ analysis: { trials, series }, query }: SectionProps) {
  const known = measures.filter(({ column }) => trials.columns[column].values.some(Boolean));
  const measure = known.find(({ column }) => column === query.get("measure")) ?? known[0];
  if (!measure || !series.best) return null;
  const isOccupancy = measure.column === "occupancy";
  const title = `Time against ${measure.label.toLowerCase()}`;

  const options = () => {
    const points = visiblePoints(trials, (i) => Number(cell(trials.columns[measure.column], i)));
    const times = points.map(({ time_us }) => time_us);
    return {
      inset: 8,
      x: {
        ...axis(measure.label),
        ticks: 5,
        ...(isOccupancy ? { domain: [0, 1], tickFormat: format.percent } : { zero: true }),
      },
      y: { ...axis(null), ...logAxis(times, format.timeTick) },
      marks: [cloud(trials, points), ...contenderMarks(series, measure.of)],
    };
  };
  const controls = known.length > 1 && (
    <Choice
      label="Against"
      value={measure.column}
      options={known.map(({ column, label }): Option => [column, label])}
      onChange={(value) => setQuery({ measure: value })}
    />
  );
  const note =
    series.best.occupancy > 0
      ? `The ${series.text.best} runs at ${series.best.text.occupancy} occupancy. Lower dots are faster.`
      : "No occupancy is known for this device. Lower dots are faster.";
  return (
    <Card title={title} note={note} controls={controls}>
      <Chart label={title} options={options} inputs={[trials, measure]} />
      <Legend series={series} />
    </Card>
  );
}
