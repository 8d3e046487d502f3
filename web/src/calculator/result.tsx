import { Card, Headings, Table } from "../components/card";
import { Badge, Bar, Figure } from "../components/figures";
import { type Remark, Remarks } from "../components/remarks";
import { Sentence } from "../components/states";
import * as format from "../format";
import type { Explained } from "./model";

function Limits({ limits, limiters }: Explained) {
  const rows = Object.entries(limits).sort(([, a], [, b]) => a - b);
  // No resource matters past the SM's own limit on blocks.
  const most = Math.max(1, limits.blocks ?? Math.max(...Object.values(limits)));
  return (
    <Table label="What each resource allows">
      <Headings names={["Resource", "Blocks that it alone would allow", ""]} />
      <tbody class="dense">
        {rows.map(([name, blocks]) => (
          <tr key={name}>
            <th scope="row">{format.words(name)}</th>
            <td class="grows">
              <span class="with-bar">
                <Bar share={blocks / most} />
                {blocks}
              </span>
            </td>
            <td>{limiters.includes(name) && <Badge tone="warning">the limit</Badge>}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

interface ResultProps {
  entry: Explained;
  /** Which kernel the numbers are of, if they come from a file. */
  subject?: string;
}

export function Result({ entry, subject }: ResultProps) {
  const { waves, waves_per_simd, reason, text } = entry;
  const warnings = entry.warnings ?? [];
  return (
    <section class="card" aria-label="Result">
      {subject && <p class="subject">{subject}</p>}
      <dl class="figures" aria-live="polite">
        <Figure label="Occupancy" value={entry.percent}>
          {entry.warps_per_sm} of {entry.max_warps_per_sm} warps on {text.place}
        </Figure>
        <Figure label="Blocks per SM" value={String(entry.blocks_per_sm)}>
          limited by {text.limiters}
        </Figure>
        <Figure label="Block" value={text.block}>
          {text.block_source}
        </Figure>
        {waves_per_simd !== undefined && (
          <Figure label="Waves per SIMD" value={String(waves_per_simd)}>
            the compiler's upper bound
          </Figure>
        )}
        {waves && (
          <Figure label="Waves" value={String(waves.count)}>
            {text.waves}
          </Figure>
        )}
      </dl>
      {reason && <p class="problem">{reason}</p>}
      {warnings.length > 0 && <Remarks items={remarks("warning", warnings)} />}
      <Limits {...entry} />
    </section>
  );
}

export function remarks(level: Remark["level"], texts: string[]): Remark[] {
  return texts.map((text) => ({ level, text }));
}

export function Advice({ entry }: { entry: Explained }) {
  const { advice, note, occupancy, text, refusal, spills_unknown } = entry;
  const items = text.conclusion
    ? remarks(occupancy === 1 && !refusal && !spills_unknown ? "ok" : "warning", [text.conclusion])
    : advice.map(({ text }): Remark => ({ level: "note", text }));
  return (
    <Card title="Advice" note={<Sentence text={note} />}>
      <Remarks items={items} />
    </Card>
  );
}
