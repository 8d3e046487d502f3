// Every other device, back end and kernel version at a glance. comparison.tsx looks at one closely.
import { Card, Headings, Table } from "../components/card";
import * as format from "../format";
import type { Comparison, Series } from "./document";
import type { SectionProps } from "./section";
import { GainCell, SeriesLink, WinnerCell } from "./series_cells";

function Row({ series, shown, of }: { series: Series; shown: Series; of?: Comparison }) {
  const { best, text } = series;
  const apart = [
    (series.version !== shown.version || series.timer === "imported") && text.version,
    of?.same_size === false && format.size(series.size),
    series.timer !== "imported" && text.timing,
  ];
  return (
    <tr aria-current={!of}>
      <th scope="row" class="name">
        <SeriesLink id={series.id} shown={shown}>
          {text.device}
        </SeriesLink>
        <small class="line">{apart.filter(Boolean).join(" · ")}</small>
      </th>
      <WinnerCell series={series} shown={shown} />
      <td class="number">
        {format.typeset(best?.text.time ?? format.absent)}
        {of?.comparable === false && " *"}
      </td>
      <GainCell gain={series.gain_over_default} otherwise={format.absent} />
      <GainCell gain={of?.loss_there ?? null} otherwise={of ? "not timed" : "this report"} />
    </tr>
  );
}

export function AcrossDevices({ report, analysis: { comparisons, series: shown } }: SectionProps) {
  if (comparisons.length === 0) return null;
  const kinds = new Set(comparisons.map(({ differs_in }) => differs_in === "version"));
  const what = [kinds.has(false) && "devices", kinds.has(true) && "versions"].filter(Boolean);
  return (
    <Card
      title={`Across ${what.join(" and ")}`}
      note="The last column is how many times as long each takes if it uses this report's winner in place of its own."
      wide
    >
      <Table label={`Winners by ${what.join(" and ")}`}>
        <Headings
          names={[
            "Where",
            "Winner",
            ">Time",
            ">Gain over the default",
            ">Slowdown with this report's winner",
          ]}
        />
        <tbody>
          <Row series={shown} shown={shown} />
          {comparisons.map((each) => {
            const series = report.series.find(({ id }) => id === each.series);
            return series && <Row key={series.id} series={series} shown={shown} of={each} />;
          })}
        </tbody>
      </Table>
      {comparisons.some(({ comparable }) => !comparable) && (
        <small>* Another size, timer or cache mode: not to be ranked against the first row.</small>
      )}
    </Card>
  );
}
