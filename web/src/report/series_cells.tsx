// Parts of the tables that have a row for each series.
import type { ComponentChildren } from "preact";
import { linkWith } from "../address";
import { Badge, ConfigChips } from "../components/figures";
import * as format from "../format";
import type { Gain, Series } from "./document";
import { canOpen } from "./saved";

/** The link to another series of the kernel that is shown. */
export function seriesLink(series: number | undefined): string {
  const ofThisSeries = ["device", "size", "version", "page", "against", "status", "open"];
  return linkWith({ series, ...Object.fromEntries(ofThisSeries.map((name) => [name, null])) });
}

export function SeriesLink(props: { id: number; shown: Series; children: ComponentChildren }) {
  const { id, shown, children } = props;
  if (id === shown.id || !canOpen(id)) return <>{children}</>;
  return (
    <a href={seriesLink(id)} onClick={() => scrollTo(0, 0)}>
      {children}
    </a>
  );
}

/** A series' winner, and under it the config that is served in its place. */
export function WinnerCell({ series, shown }: { series: Series; shown: Series }) {
  const { best, served, concluded_at } = series;
  return (
    <td class="wraps">
      <ConfigChips config={best?.config ?? {}} beside={shown.best?.config} />
      {concluded_at === null && <Badge tone="accent">unfinished</Badge>}
      {served?.config && concluded_at !== null && (served.pinned || !served.is_winner) && (
        <span class="line" title={served.text}>
          <Badge tone={served.pinned ? "accent" : "warning"}>
            {served.pinned ? "pinned" : "served instead"}
          </Badge>{" "}
          <ConfigChips config={served.config} beside={best?.config} />
        </span>
      )}
    </td>
  );
}

/** A ratio with its range under it. */
export function GainCell({ gain, otherwise }: { gain: Gain | null; otherwise: string }) {
  return (
    <td class="number">
      {gain ? format.typeset(gain.text.value) : <small>{otherwise}</small>}
      {gain && <small class="line">{format.typeset(gain.text.range)}</small>}
    </td>
  );
}
