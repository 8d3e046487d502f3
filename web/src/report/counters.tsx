// What the hardware counters of `tune --counters` say about the winner.
import { dot, line } from "@observablehq/plot";
import { Card, Headings, Table } from "../components/card";
import { Chart, axis, logAxis } from "../components/chart";
import * as format from "../format";
import type { Trial } from "./document";
import { Legend, contenders } from "./roles";
import type { SectionProps } from "./section";

export function Counters({ analysis: { series, explanation } }: SectionProps) {
  if (!explanation) return null;
  const counted = contenders(series).filter(({ trial }) => trial.text.counters.length > 0);
  return (
    <Card title="Why it wins">
      <p>{explanation}</p>
      {counted[0] && (
        <Table label="Hardware counters" snug>
          <Headings names={["", ...counted.map(({ label }) => `>${label}`)]} />
          <tbody>
            {counted[0].trial.text.counters.map(([label], i) => (
              <tr key={label}>
                <th scope="row">{format.capitalized(label)}</th>
                {counted.map(({ key, trial }) => (
                  <td key={key} class="number">
                    {trial.text.counters[i]?.[1]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </Card>
  );
}

/** Operations for each byte of DRAM traffic, and GFLOP/s. */
function rooflinePoint({ metrics, time_us }: Trial): [number, number] | undefined {
  const { flops, dram_bytes } = metrics;
  return flops && dram_bytes && time_us ? [flops / dram_bytes, flops / time_us / 1e3] : undefined;
}

export function Roofline({ analysis: { series } }: SectionProps) {
  const peak = (series.best?.metrics.peak_flops_per_s ?? 0) / 1e9;
  const bandwidth = (series.best?.metrics.peak_dram_bytes_per_s ?? 0) / 1e9;
  const placed = contenders(series).flatMap((each) => {
    const point = rooflinePoint(each.trial);
    return point ? [{ ...each, point }] : [];
  });
  if (!peak || !bandwidth || placed.length === 0) return null;

  const options = () => {
    const ridge = peak / bandwidth;
    const intensities = [ridge, ...placed.map(({ point }) => point[0])];
    const [left, right] = [Math.min(...intensities) / 4, Math.max(...intensities) * 4];
    const roof = [left, ridge, right].map((x) => [x, Math.min(peak, x * bandwidth)]);
    const rates = [left * bandwidth, peak, ...placed.map(({ point }) => point[1] / 1.5)];
    const tick = (value: number) => format.count(Number(value.toPrecision(2)));
    return {
      inset: 8,
      marginLeft: 70,
      x: { ...axis("Operations per DRAM byte"), ...logAxis([left, right], tick) },
      y: { ...axis("GFLOP/s"), ...logAxis(rates, tick) },
      marks: [
        line(roof, { strokeWidth: 2 }),
        ...placed
          .reverse()
          .map(({ key, symbol, point }) => dot([point], { symbol, r: 6.5, fill: `var(--${key})` })),
      ],
    };
  };
  return (
    <Card title="Roofline" note="The line is the most that memory and arithmetic allow.">
      <Chart label="Roofline" options={options} inputs={[series]} />
      <Legend series={series} />
    </Card>
  );
}
