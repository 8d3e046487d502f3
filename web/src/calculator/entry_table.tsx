import type { ComponentChildren } from "preact";
import { Headings, Table } from "../components/card";
import { Bar } from "../components/figures";
import type { Entry } from "./model";

interface EntryTableProps {
  label: string;
  entries: Entry[];
  headings: string[];
  /** The cells under `headings`, which come before those of the occupancy. */
  cells: (entry: Entry) => ComponentChildren;
  isCurrent: (entry: Entry) => boolean;
}

export function EntryTable({ label, entries, headings, cells, isCurrent }: EntryTableProps) {
  return (
    <Table label={label}>
      <Headings names={[...headings, "Occupancy", ">Blocks", "Limited by"]} />
      <tbody class="dense">
        {entries.map((entry, i) => (
          <tr key={i} aria-current={isCurrent(entry)}>
            {cells(entry)}
            <td>
              <span class="with-bar">
                <Bar share={entry.occupancy} />
                {entry.percent}
              </span>
            </td>
            <td class="number">{entry.blocks_per_sm}</td>
            <td class="limiters" title={entry.reason}>
              {entry.text.limiters}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
