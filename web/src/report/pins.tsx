// Pins, which make the daemon serve a chosen config. A saved report shows them, and changes none.
import { useState } from "preact/hooks";
import { queryText } from "../address";
import { ActionButton } from "../components/action_button";
import { Card, Headings, Table } from "../components/card";
import { Badge, ConfigChips } from "../components/figures";
import { Remarks } from "../components/remarks";
import { Problem } from "../components/states";
import { call, useAction } from "../daemon";
import * as format from "../format";
import { type Config, type Size, same } from "./document";
import { savedReports } from "./saved";
import type { SectionProps } from "./section";

function pinRoute({ report, analysis }: SectionProps, size: Size | null): string {
  const query = { device: analysis.series.device.key, size: size && format.assignments(size) };
  return `kernels/${encodeURIComponent(report.kernel.name)}/pin${queryText(query)}`;
}

export const canPin = ({ analysis }: SectionProps) => !savedReports && !!analysis.series.served;

export function PinButtons({ config, section }: { config: Config; section: SectionProps }) {
  const { error, run } = useAction();
  const [notes, setNotes] = useState<string[]>([]);
  const { pins, series } = section.analysis;
  const button = (size: Size | null, scope: string) => {
    const held = pins.some((pin) => same(pin.size, size) && same(pin.config, config));
    async function pin() {
      setNotes((await call<{ notes: string[] }>("PUT", pinRoute(section, size), { config })).notes);
    }
    return (
      <ActionButton class="small" aria-disabled={held} onPress={held ? undefined : () => run(pin)}>
        {held ? "Pinned" : "Pin"} for {scope}
      </ActionButton>
    );
  };
  return (
    <>
      <p class="actions">
        {button(series.size, "this size")}
        {button(null, "all sizes")}
      </p>
      <Problem error={error} />
      {notes.length > 0 && <Remarks items={notes.map((text) => ({ level: "note", text }))} />}
    </>
  );
}

export function Pins(section: SectionProps) {
  const { error, run } = useAction();
  const { pins, series } = section.analysis;
  if (pins.length === 0) return null;
  const scope = (size: Size | null) =>
    size === null ? "all sizes" : same(size, series.size) ? "this size" : format.size(size);
  return (
    <Card
      title="Pins"
      note="Those on this device. A pin for one size comes before one for all."
      wide
    >
      <Table label="Pins">
        <Headings names={["For", "Config", "Since", "State", canPin(section) && ""]} />
        <tbody>
          {pins.map(({ size, config, at, served, why_not }) => (
            <tr key={scope(size)}>
              <th scope="row">{scope(size)}</th>
              <td class="wraps">
                <ConfigChips config={config} />
              </td>
              <td class="muted">{format.date(at)}</td>
              <td class="wraps">
                <Badge tone={served ? "good" : "warning"}>{served ? "served" : "not served"}</Badge>{" "}
                {why_not}
              </td>
              {canPin(section) && (
                <td class="number">
                  <ActionButton
                    class="small"
                    onPress={() => run(() => call("DELETE", pinRoute(section, size)))}
                  >
                    Unpin
                  </ActionButton>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
      <Problem error={error} />
    </Card>
  );
}
