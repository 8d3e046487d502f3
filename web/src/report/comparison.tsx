import { dot, line } from "@observablehq/plot";
import { setQuery } from "../address";
import { Card, Headings, Table } from "../components/card";
import { Chart, axis, logAxis } from "../components/chart";
import { Choice, type Option } from "../components/controls";
import { ConfigChips } from "../components/figures";
import * as format from "../format";
import type { Comparison, Gain, Series, Trial } from "./document";
import type { SectionProps } from "./section";

interface Pair {
  comparison: Comparison;
  ours: Series;
  theirs: Series;
}

/** Fits an axis, and keeps the end, which names the back end. */
function shortened(name: string): string {
  return name.length > 36 ? `${name.slice(0, 22)}…${name.slice(-12)}` : name;
}

function timeText(trial: Trial | null): string {
  const { time, interval } = trial?.text ?? {};
  return time ? format.typeset(interval ? `${time} (${interval})` : time) : format.absent;
}

function Sides({ comparison, ours, theirs }: Pair) {
  const both = (label: string, show: (series: Series, loss: Gain | null) => string) => (
    <tr>
      <th scope="row">{label}</th>
      <td>{show(ours, comparison.loss_here)}</td>
      <td>{show(theirs, comparison.loss_there)}</td>
    </tr>
  );
  return (
    <Table label="The two side by side" snug>
      <Headings names={["", comparison.text.ours, comparison.text.theirs]} />
      <tbody>
        <tr>
          <th scope="row">Winner</th>
          <td>
            <ConfigChips config={ours.best?.config ?? {}} />
          </td>
          <td>
            <ConfigChips config={theirs.best?.config ?? {}} beside={ours.best?.config} />
          </td>
        </tr>
        {both("Its time", ({ best }) => timeText(best))}
        {both("Default's time", (series) => timeText(series.default))}
        {both("Slowdown with the other's winner", (_, loss) =>
          loss ? format.typeset(loss.text.whole) : "not timed",
        )}
        {both("Size", ({ size }) => format.size(size))}
        {both("Timing", ({ text }) => text.timing)}
      </tbody>
    </Table>
  );
}

function Scatter({ comparison }: Pair) {
  const { pairs_us, comparable, common_configs, rank_correlation } = comparison;
  if (pairs_us.length < 2) return <p class="muted">Too few configs were timed on both to plot.</p>;
  const options = () => {
    const scale = (side: 0 | 1) =>
      logAxis(comparable ? pairs_us.flat() : pairs_us.map((pair) => pair[side]), format.timeTick);
    const diagonal = comparable ? scale(0).domain.map((us) => [us, us]) : [];
    return {
      marginLeft: 74,
      x: { ...axis(shortened(comparison.text.ours)), ...scale(0) },
      y: { ...axis(shortened(comparison.text.theirs)), ...scale(1) },
      marks: [
        line(diagonal, { stroke: "var(--muted)", strokeDasharray: "4 4", strokeWidth: 1 }),
        dot(pairs_us, { r: 2.5, fill: "var(--best)", fillOpacity: 0.5 }),
      ],
    };
  };
  return (
    <div>
      <Chart label="Each config's time on both" options={options} inputs={[comparison]} />
      <p class="legend">
        {format.plural(common_configs, "config")} timed on both
        {rank_correlation !== null && `; rank correlation ${rank_correlation.toFixed(2)}`}
      </p>
    </div>
  );
}

export function Comparisons({ report, analysis, query }: SectionProps) {
  const pairs = analysis.comparisons.flatMap((comparison): Pair[] => {
    const theirs = report.series.find(({ id }) => id === comparison.series);
    return theirs ? [{ comparison, ours: analysis.series, theirs }] : [];
  });
  const pair = pairs.find(({ theirs }) => String(theirs.id) === query.get("against")) ?? pairs[0];
  if (!pair) return null;
  const controls = (
    <Choice
      label="Compare with"
      value={String(pair.theirs.id)}
      options={pairs.map(({ theirs, comparison }): Option => [
        String(theirs.id),
        comparison.text.theirs,
      ])}
      onChange={(against) => setQuery({ against })}
    />
  );
  return (
    <Card
      title="Comparison"
      note={format.typeset(pair.comparison.text.summary)}
      controls={controls}
      wide
    >
      <div class="halves">
        <Sides {...pair} />
        <Scatter {...pair} />
      </div>
    </Card>
  );
}
