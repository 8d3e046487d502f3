import { Card, Headings, Table } from "../components/card";
import { Bar } from "../components/figures";
import * as format from "../format";
import type { Effect, Trial } from "./document";
import type { SectionProps } from "./section";

function Row({ effect: { name, share, values, text }, ties }: { effect: Effect; ties: Trial[] }) {
  const byTime = values.toSorted((a, b) => a.best_us - b.best_us);
  const [best, worst] = [byTime[0], byTime.at(-1)];
  if (!best || !worst) return null;
  const isTie = ties.some(({ config }) => config[name] === worst.value);
  return (
    <tr>
      <th scope="row">
        <code>{name}</code>
      </th>
      <td class="grows">
        <span class="with-bar">
          <Bar share={share} />
          {text.share}
        </span>
      </td>
      <td class="number">{best.value}</td>
      <td class="number">
        {worst.value}{" "}
        <small>({isTie ? "a tie" : format.ratio(worst.best_us / best.best_us)})</small>
      </td>
    </tr>
  );
}

export function Importance({ analysis: { importance, ties } }: SectionProps) {
  if (importance.length === 0) return null;
  const rest = 1 - importance.reduce((sum, { share }) => sum + share, 0);
  return (
    <Card
      title="Which parameters matter"
      note={`The share of the spread in time that each explains alone. Interactions and noise are the other ${format.percent(Math.max(0, rest))}.`}
    >
      <Table label="Parameters by importance">
        <Headings names={["Parameter", "Share", ">Best value", ">Worst, at its best"]} />
        <tbody>
          {importance.map((effect) => (
            <Row key={effect.name} effect={effect} ties={ties} />
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
