// What won, and by how much.
import { setQuery } from "../address";
import { Card, Headings, Table } from "../components/card";
import { ConfigChips, Figure } from "../components/figures";
import { type Remark, Remarks } from "../components/remarks";
import * as format from "../format";
import type { Analysis, Gain, Trial } from "./document";
import { type Contender, Role, contenders } from "./roles";
import type { SectionProps } from "./section";
import { Status } from "./status";

const interval = ({ text }: Trial) => format.typeset(text.interval);

function GainFigure({ label, gain }: { label: string; gain: Gain | null }) {
  if (!gain) return null;
  return (
    <Figure label={label} value={format.typeset(gain.text.value)}>
      {format.typeset(gain.text.range)}
    </Figure>
  );
}

function TimeBar({ of: { key, trial }, longest }: { of: Contender; longest: number }) {
  if (trial.time_us === null) return <Status name={trial.status} title={trial.reason} />;
  const at = (us: number | null) => `${((us ?? 0) / longest) * 100}%`;
  return (
    <span class={`time-bar ${key}`} aria-hidden="true">
      <span style={{ width: at(trial.time_us) }} />
      {interval(trial) && (
        <i
          style={{ left: at(trial.low_us), width: at((trial.high_us ?? 0) - (trial.low_us ?? 0)) }}
        />
      )}
    </span>
  );
}

function Contenders({ all, best }: { all: Contender[]; best: Trial }) {
  const longest = Math.max(...all.map(({ trial }) => trial.high_us || trial.time_us || 0));
  const launched = best.launch.block.some((extent) => extent > 1);
  const hasOccupancy = best.occupancy > 0;
  const hasRegisters = best.resources.registers > 0;
  const hasSpills = all.some((each) => each.trial.resources.spill_bytes > 0);
  return (
    <Table label="The winner beside its rivals">
      <Headings
        names={[
          "",
          ">Median",
          "With its 95% interval",
          "Config",
          launched && ">Block",
          launched && ">Grid",
          hasRegisters && ">Registers",
          hasSpills && ">Spills",
          hasOccupancy && ">Occupancy",
        ]}
      />
      <tbody>
        {all.map((each) => {
          const { trial } = each;
          return (
            <tr key={each.key}>
              <th scope="row">
                <Role of={each} />
              </th>
              <td class="number">{format.typeset(trial.text.time) || format.absent}</td>
              <td>
                <TimeBar of={each} longest={longest} />
                <small>{interval(trial)}</small>
              </td>
              <td class="wraps">
                <ConfigChips config={trial.config} beside={best.config} />
              </td>
              {launched && <td class="number">{format.dimensions(trial.launch.block)}</td>}
              {launched && <td class="number">{format.dimensions(trial.launch.grid)}</td>}
              {hasRegisters && <td class="number">{trial.resources.registers}</td>}
              {hasSpills && <td class="number">{format.bytes(trial.resources.spill_bytes)}</td>}
              {hasOccupancy && <td class="number">{trial.text.occupancy}</td>}
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}

function Ties({ analysis: { ties }, query, best }: SectionProps & { best: Trial }) {
  if (ties.length === 0) return null;
  return (
    <details
      open={query.has("ties")}
      onToggle={(e) => setQuery({ ties: e.currentTarget.open ? "open" : null })}
    >
      <summary>{format.plural(ties.length, "other config")} tied with the winner</summary>
      <ul class="ties">
        {ties.map((trial, i) => (
          <li key={i}>
            <span class="number">{format.typeset(trial.text.time)}</span>
            <ConfigChips config={trial.config} beside={best.config} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function Caveats({ analysis: { series, slower_winner, last_version } }: { analysis: Analysis }) {
  const { served, concluded_at } = series;
  const items: Remark[] = [];
  if (served) {
    const isExpected = concluded_at === null || (served.pinned && !served.winner_excluded);
    items.push({
      level: served.is_winner ? "ok" : isExpected ? "note" : "warning",
      text: served.text,
    });
  }
  if (slower_winner) items.push({ level: "note", text: format.typeset(slower_winner) });
  if (last_version) {
    const { significant, ratio, text } = last_version;
    items.push({
      level: significant && ratio > 1 ? "warning" : "note",
      text: format.typeset(text),
    });
  }
  return items.length > 0 ? <Remarks items={items} /> : null;
}

export function Verdict(props: SectionProps) {
  const { series, status_counts, trials } = props.analysis;
  const { best } = series;
  if (!best) {
    return (
      <Card title="No config has worked" wide>
        <p class="muted">The table of trials gives the reason for each failure.</p>
      </Card>
    );
  }
  const failed = trials.count - (status_counts.ok ?? 0) - (status_counts.pruned ?? 0);
  return (
    <section class="card wide" aria-label="Result">
      <dl class="figures">
        <Figure label={format.capitalized(series.text.best)} value={format.typeset(best.text.time)}>
          {interval(best) || "no interval"}
        </Figure>
        <GainFigure label="Gain over the default" gain={series.gain_over_default} />
        <GainFigure label="Gain over the occupancy API" gain={series.gain_over_occupancy_pick} />
        <Figure label="Configs tried" value={format.count(trials.count)}>
          {failed ? format.count(failed) : "none"} failed
        </Figure>
      </dl>
      <Caveats analysis={props.analysis} />
      <Contenders all={contenders(series)} best={best} />
      <Ties {...props} best={best} />
    </section>
  );
}
