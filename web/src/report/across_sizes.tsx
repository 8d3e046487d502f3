import { Card, Headings, Table } from "../components/card";
import * as format from "../format";
import type { SectionProps } from "./section";
import { GainCell, SeriesLink, WinnerCell } from "./series_cells";

export function AcrossSizes({ report, analysis }: SectionProps) {
  if (analysis.across_sizes.length < 2) return null;
  const shown = analysis.series;
  const rows = analysis.across_sizes.map(({ series: id, loss }) => {
    const series = report.series.find((each) => each.id === id);
    if (!series?.best) return null;
    return (
      <tr key={id} aria-current={id === shown.id}>
        <th scope="row">
          <SeriesLink id={id} shown={shown}>
            {format.size(series.size)}
          </SeriesLink>
        </th>
        <WinnerCell series={series} shown={shown} />
        <td class="number">{format.typeset(series.best.text.time)}</td>
        <GainCell gain={series.gain_over_default} otherwise={format.absent} />
        <GainCell gain={loss} otherwise="not timed" />
      </tr>
    );
  });
  return (
    <Card
      title="Across sizes"
      note="The last column is how many times as long each size takes if it uses this report's winner in place of its own."
      wide
    >
      <Table label="Winners by size">
        <Headings
          names={[
            "Size",
            "Winner",
            ">Time",
            ">Gain over the default",
            ">Slowdown with this report's winner",
          ]}
        />
        <tbody>{rows}</tbody>
      </Table>
    </Card>
  );
}
