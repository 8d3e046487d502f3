import { type PlotOptions, plot } from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  options: (width: number) => PlotOptions;
  /** It is drawn again when one of these changes. */
  inputs: unknown[];
}

export function Chart({ label, options, inputs }: ChartProps) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(frame.current?.clientWidth ?? 0);
    measure();
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    const drawn = plot({ width, height: 280, marginLeft: 58, marginBottom: 40, ...options(width) });
    // The content security policy forbids Plot's own style sheets; charts.css stands in for them.
    drawn.querySelectorAll("style").forEach((style) => style.remove());
    frame.current?.replaceChildren(drawn);
  }, [width, ...inputs]);
  return <div class="chart" ref={frame} role="img" aria-label={label} />;
}

/** Options for an axis whose label is centred and has no arrow. */
export function axis(label: string | null) {
  return { label, labelAnchor: "center", labelArrow: "none", tickSize: 0, tickPadding: 7 } as const;
}

/** A logarithmic axis over these positive values, with round ticks however narrow their span. */
export function logAxis(values: number[], tickFormat: (value: number) => string) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity) / 1.08;
  const high = values.reduce((a, b) => Math.max(a, b), 0) * 1.08;
  const span = high / low;
  const steps = span > 300 ? [1] : span > 30 ? [1, 3] : span > 8 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power < high; ++power) {
    ticks.push(...steps.map((step) => step * 10 ** power).filter((at) => at >= low && at <= high));
  }
  const scale = { domain: [low, high], grid: true, tickFormat };
  // Over less than a doubling or so, a logarithm changes nothing that shows.
  return span < 2.5
    ? { ...scale, type: "linear" as const, ticks: 5 }
    : { ...scale, type: "log" as const, ticks };
}
