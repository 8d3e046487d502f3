import { type PlotOptions, cell as cellMark, text } from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import { setQuery } from "../address";
import { Card } from "../components/card";
import { Chart, axis } from "../components/chart";
import { Choice, type Option } from "../components/controls";
import * as format from "../format";
import { type Cell, type Series, type Trials, cell } from "./document";
import type { SectionProps } from "./section";

type Parameter = Trials["config"][number];

interface Square {
  x: Cell;
  y: Cell;
  trials: number;
  /** Infinite where every trial failed. */
  best_us: number;
  /** Its best trial tied with the winner. */
  tied?: boolean;
}

// Viridis reads in order under every kind of colour blindness, and in grey.
const viridis = ["#fde725", "#7ad151", "#22a884", "#2a788e", "#414487", "#440154"];

function squaresOf(trials: Trials, across: Parameter, up?: Parameter): Square[] {
  const squares = new Map<number, Square>();
  for (let i = 0; i < trials.count; ++i) {
    const key = (across.codes?.[i] ?? 0) + across.values.length * (up?.codes?.[i] ?? 0);
    let square = squares.get(key);
    if (!square) {
      square = { x: cell(across, i), y: up ? cell(up, i) : "", trials: 0, best_us: Infinity };
      squares.set(key, square);
    }
    square.trials += 1;
    const time_us = Number(cell(trials.columns.time_us, i) ?? Infinity);
    if (time_us < square.best_us) {
      square.best_us = time_us;
      square.tied = !!cell(trials.columns.tied, i);
    }
  }
  return [...squares.values()];
}

/** Every few values, so that their labels have `room` pixels each. */
function ticks(values: Cell[], length: number, room: number): Cell[] {
  const step = Math.ceil((values.length * room) / length);
  return values.filter((_, i) => i % step === 0);
}

function layOut(squares: Square[], series: Series, across: Parameter, up?: Parameter) {
  const fastest = series.best?.time_us ?? 1;
  const timed = squares.filter(({ best_us }) => best_us < Infinity);
  const failed = squares.filter(({ best_us }) => best_us === Infinity);
  const slowdown = ({ best_us, tied }: Square) => (tied ? 1 : best_us / fastest);
  // Without a cap, one hopeless corner would leave all the good squares the same colour.
  const top = Math.min(
    4,
    timed.reduce((most, square) => Math.max(most, slowdown(square)), 1.1),
  );
  const shade = (square: Square) => Math.log(slowdown(square)) / Math.log(top);
  const winner = series.best?.config ?? {};
  const won = timed.filter(
    ({ x, y }) => x === winner[across.name] && (!up || y === winner[up.name]),
  );
  const title = (square: Square) =>
    `${across.name}=${square.x ?? ""} ${up ? `${up.name}=${square.y ?? ""}` : ""}\n` +
    (square.best_us < Infinity
      ? `${format.time(square.best_us)}, the best of ${format.plural(square.trials, "trial")}`
      : `${format.plural(square.trials, "trial")}, none of which worked`);
  const rows = up?.values ?? [""];
  const height = Math.min(340, Math.max(up ? 230 : 60, rows.length * 30));
  const longest = (values: Cell[]) => Math.max(...values.map((value) => String(value).length));
  const marginLeft = up ? Math.min(140, 34 + 7 * longest(rows)) : 8;

  function options(width: number): PlotOptions {
    const length = width - marginLeft;
    const roomy = length / across.values.length >= 34 && height / rows.length >= 16;
    // The thinnest squares overlap, so that each has a whole pixel.
    const thin = Math.min(length / across.values.length, height / rows.length) < 4;
    const shape = roomy ? { inset: 1, rx: 3 } : { inset: thin ? -0.5 : 0.25 };
    const at = { x: "x", y: "y" };
    const label = (square: Square) =>
      square.tied && !won.includes(square)
        ? "tie"
        : slowdown(square).toFixed(slowdown(square) < 10 ? 2 : 0);
    const ink = (square: Square) => (shade(square) > 0.45 ? "white" : "black");
    return {
      height: height + 44,
      marginTop: 4,
      marginRight: 0,
      marginLeft,
      padding: 0,
      x: {
        ...axis(across.name),
        type: "band",
        domain: across.values,
        ticks: ticks(across.values, length, 8 + 7 * longest(across.values)),
        tickFormat: String,
      },
      y: {
        ...axis(up?.name ?? null),
        type: "band",
        domain: rows.toReversed(),
        ticks: ticks(rows, height, 14),
        tickFormat: String,
      },
      color: { type: "linear", domain: viridis.map((_, i) => i / 5), range: viridis, clamp: true },
      marks: [
        cellMark(timed, { ...at, fill: shade, title, ...shape }),
        cellMark(failed, { ...at, fill: "var(--sunken)", title, ...shape }),
        text(failed, { ...at, text: () => "×", fill: "var(--muted)", pointerEvents: "none" }),
        text(roomy ? timed : [], { ...at, text: label, fill: ink, pointerEvents: "none" }),
        cellMark(won, { ...at, fill: "none", stroke: "var(--text)", strokeWidth: 2.5, rx: 3 }),
      ],
    };
  }
  return { top, options };
}

export function HeatMap({ analysis: { trials, importance, series }, query }: SectionProps) {
  const varied = trials.config.filter(({ values }) => values.length > 1);
  const choose = (asked: string | null, among: Parameter[]) =>
    [asked, ...importance.map(({ name }) => name)]
      .map((name) => among.find((parameter) => parameter.name === name))
      .find(Boolean) ?? among[0];
  const across = choose(query.get("x"), varied);
  const others = varied.filter((parameter) => parameter !== across);
  const up = choose(query.get("y"), others);
  const map = useMemo(
    () => across && layOut(squaresOf(trials, across, up), series, across, up),
    [trials, across, up],
  );
  if (!across || !map || !series.best) return null;

  const names = varied.map(({ name }): Option => [name, name]);
  const controls = up && (
    <>
      <Choice
        label="Across"
        value={across.name}
        options={names}
        onChange={(x) => setQuery({ x, y: x === up.name ? across.name : up.name })}
      />
      <Choice
        label="Up"
        value={up.name}
        options={names}
        onChange={(y) => setQuery({ y, x: y === across.name ? up.name : across.name })}
      />
    </>
  );
  return (
    <Card title="Heat map" note="Each square's best time, over the winner's." controls={controls}>
      <Chart
        label={`Best time by ${across.name} ${up ? `and ${up.name}` : ""}`}
        options={map.options}
        inputs={[map]}
      />
      <p class="legend">
        <span class="ramp">
          1× <i style={{ background: `linear-gradient(to right, ${viridis.join()})` }} />
          {format.ratio(map.top)} or more
        </span>
        <span>▢ winner</span>
        <span>× failed</span>
        <span>blank: not tried</span>
      </p>
    </Card>
  );
}
