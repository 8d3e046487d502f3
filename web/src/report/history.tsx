// Who registered, swept and pinned the kernel. Only a daemon knows, so a saved report has none.
import { queryText } from "../address";
import { Card, Headings, Table } from "../components/card";
import { ConfigChips } from "../components/figures";
import { useGet } from "../daemon";
import * as format from "../format";
import type { Config, Size } from "./document";
import { savedReports } from "./saved";
import type { SectionProps } from "./section";

const longest = 20;

interface Event {
  event: string;
  at: number;
  hash: string;
  by: format.Label;
  size?: Size | null;
  config?: Config;
  draft?: boolean;
}

function LiveHistory({ report: { kernel }, analysis: { series } }: SectionProps) {
  const query = queryText({ device: series.device.key });
  const { value } = useGet<{ events: Event[]; changes: Event[] }>(
    `kernels/${encodeURIComponent(kernel.name)}/history${query}`,
  );
  const all = value ? [...value.events, ...value.changes].sort((a, b) => b.at - a.at) : [];
  if (all.length === 0) return null;
  const rest = all.length > longest ? `The latest ${longest}; \`warpfit history\` has more. ` : "";
  return (
    <Card title="History" note={`${rest}Names are as their senders gave them.`} wide>
      <Table label="History">
        <Headings names={["When", "What", "Version", "Config", "By"]} />
        <tbody>
          {all.slice(0, longest).map(({ event, at, hash, by, size, config, draft }, index) => (
            <tr key={index}>
              <td class="muted">{format.date(at)}</td>
              <th scope="row">
                {event} {size && `at ${format.size(size)}`}
              </th>
              <td>
                {format.version(hash)} {draft && "(draft)"}
              </td>
              <td class="wraps">{config && <ConfigChips config={config} />}</td>
              <td class="wraps">{format.label(by)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}

export function History(section: SectionProps) {
  const isLive = !savedReports && section.analysis.series.timer !== "imported";
  return isLive ? <LiveHistory {...section} /> : null;
}
