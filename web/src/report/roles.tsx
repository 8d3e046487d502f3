// The configs that a report follows. Each has a shape as well as a colour.
import { type Markish, dot } from "@observablehq/plot";
import { capitalized } from "../format";
import type { Series, Trial } from "./document";

const roles = [
  { key: "best", label: "Winner", symbol: "star", glyph: "★" },
  { key: "served", label: "Served", symbol: "diamond", glyph: "◆" },
  { key: "default", label: "Default", symbol: "square", glyph: "■" },
  { key: "occupancy_pick", label: "Occupancy API", symbol: "triangle", glyph: "▲" },
] as const;

export type Contender = Omit<(typeof roles)[number], "label"> & { label: string; trial: Trial };

export function contenders(series: Series): Contender[] {
  return roles.flatMap((role) => {
    const { served } = series;
    const trial = role.key === "served" ? !served?.is_winner && served?.trial : series[role.key];
    const label = role.key === "best" ? capitalized(series.text.best) : role.label;
    return trial ? [{ ...role, label, trial }] : [];
  });
}

export function Role({ of }: { of: Contender }) {
  return (
    <span class="role">
      <span class={of.key} aria-hidden="true">
        {of.glyph}
      </span>
      {of.label}
    </span>
  );
}

export function Legend({ series }: { series: Series }) {
  return (
    <p class="legend">
      {contenders(series).map((each) => (
        <Role key={each.key} of={each} />
      ))}
    </p>
  );
}

/** Marks the timed contenders on a chart of time, with the winner on top. */
export function contenderMarks(series: Series, x: (trial: Trial) => number): Markish[] {
  return contenders(series)
    .filter(({ trial }) => trial.time_us !== null)
    .reverse()
    .map(({ key, symbol, trial }) =>
      dot([[x(trial), trial.time_us]], {
        symbol,
        r: 6.5,
        fill: `var(--${key})`,
        stroke: "var(--surface)",
        paintOrder: "stroke",
        strokeWidth: 2.5,
      }),
    );
}
