import { Card } from "../components/card";
import { Remarks } from "../components/remarks";
import { plural, typeset } from "../format";
import type { SectionProps } from "./section";

export function Trust({ analysis: { trust } }: SectionProps) {
  const warnings = trust.filter(({ level }) => level === "warning").length;
  if (trust.length === 0) return null;
  return (
    <Card title="Can it be trusted?" note={warnings ? plural(warnings, "warning") : "No warnings"}>
      <Remarks items={trust.map((flag) => ({ ...flag, text: typeset(flag.text) }))} />
    </Card>
  );
}
