// Chooses among a kernel's series, one facet at a time.
import { Choice } from "../components/controls";
import * as format from "../format";
import type { Series } from "./document";
import { seriesLink } from "./series_cells";

interface Facet {
  label: string;
  key: (series: Series) => string;
  name?: (series: Series) => string;
}

// The device comes first, so that one with only imported results is not hidden behind a version.
const facets: Facet[] = [
  { label: "Device", key: ({ device }) => device.key, name: ({ text }) => text.device },
  { label: "Version", key: ({ version }) => version, name: ({ text }) => text.version },
  { label: "Size", key: ({ size }) => format.size(size) },
  { label: "Timing", key: ({ text }) => text.timing },
];

export function SeriesChoice({ all, shown }: { all: Series[]; shown: Series }) {
  const agree = (series: Series, among: Facet[]) =>
    among.filter(({ key }) => key(series) === key(shown)).length;
  const choices = facets.map(({ label, key, name = key }, depth) => {
    const reachable = all.filter((series) => agree(series, facets.slice(0, depth)) === depth);
    const options = new Map(reachable.map((series) => [key(series), name(series)]));
    if (options.size < 2) return null;
    function choose(value: string) {
      const [nearest] = reachable
        .filter((series) => key(series) === value)
        .sort((a, b) => agree(b, facets) - agree(a, facets));
      location.hash = seriesLink(nearest?.id);
    }
    const sorted = [...options].sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true }));
    return (
      <Choice key={label} label={label} value={key(shown)} options={sorted} onChange={choose} />
    );
  });
  return <>{choices}</>;
}
