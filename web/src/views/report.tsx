import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { type Address, link, queryText, setQuery } from "../address";
import { Badge } from "../components/figures";
import { Empty, Loaded } from "../components/states";
import { useGet } from "../daemon";
import * as format from "../format";
import { type Analysis, type Report, type Series, same } from "../report/document";
import { canOpen, savedReports } from "../report/saved";
import { sections } from "../report/sections";
import { seriesLink } from "../report/series_cells";
import { SeriesChoice } from "../report/series_choice";

function Subject({ analysis: { series, trust } }: { analysis: Analysis }) {
  const { size, concluded_at, imported_from, stale, text } = series;
  const facts = [
    text.device,
    format.size(size),
    concluded_at !== null && format.date(concluded_at),
  ];
  const warnings = trust.filter(({ level }) => level === "warning");
  const named = imported_from ? "imported" : stale ? "stale" : concluded_at ? "" : "unfinished";
  return (
    <p class="muted">
      {facts.filter(Boolean).join(" · ")}{" "}
      {warnings.length > 0 && (
        <Badge tone="warning" title={warnings.map(({ text }) => text).join("\n")}>
          {named || format.plural(warnings.length, "warning")}
        </Badge>
      )}
    </p>
  );
}

/** A link keeps its series, so after an edit it must lead on to the results of the new version. */
function Superseded({ report, shown }: { report: Report; shown: Series }) {
  if (shown.current || shown.timer === "imported") return null;
  const current = report.series.filter((each) => each.current && canOpen(each.id));
  const onDevice = current.filter(({ device }) => device.key === shown.device.key);
  const successor =
    onDevice.find(({ size }) => same(size, shown.size)) ?? onDevice[0] ?? current[0];
  return (
    <p class="problem warning" role="status">
      <span>{shown.stale}</span>
      {successor && <a href={seriesLink(successor.id)}>Go to the current version</a>}
    </p>
  );
}

interface PageProps {
  report: Report;
  query: URLSearchParams;
  /** What only a daemon can do. */
  actions?: ComponentChildren;
}

function ReportPage({ report, query, actions }: PageProps) {
  const { kernel, analysis } = report;
  const openable = report.series.filter(({ id }) => canOpen(id));
  return (
    <>
      <div class="title">
        <div>
          <h1 title={kernel.description}>{kernel.name}</h1>
          {analysis && <Subject analysis={analysis} />}
        </div>
        <div class="controls">
          {analysis && <SeriesChoice all={openable} shown={analysis.series} />}
          {actions}
        </div>
      </div>
      {analysis && <Superseded report={report} shown={analysis.series} />}
      {analysis ? (
        <div class="cards" key={analysis.series.id}>
          {sections.map((Section, i) => (
            <Section key={i} report={report} analysis={analysis} query={query} />
          ))}
        </div>
      ) : (
        <Empty title="Nothing has been tried yet">
          <p class="muted">This kernel is registered. Its report appears once a sweep has run.</p>
        </Empty>
      )}
    </>
  );
}

function SweepLink({ report: { kernel, analysis } }: { report: Report }) {
  if (!kernel.has_spec) return null;
  const series = analysis?.series;
  const query = {
    kernel: kernel.name,
    device: series?.timer === "imported" ? null : series?.device.key,
    sizes: series && format.assignments(series.size),
  };
  return (
    <a class="button" href={link(["sweeps"], query)}>
      {analysis ? "Sweep again" : "Sweep it"}
    </a>
  );
}

export function LiveReport({ address: { path, query } }: { address: Address }) {
  const choice = Object.fromEntries(
    ["series", "device", "size", "version", "sweep"].map((name) => [name, query.get(name)]),
  );
  if (choice.series) choice.device = choice.size = choice.version = choice.sweep = null;
  const answer = useGet<Report>(
    `kernels/${encodeURIComponent(path[1] ?? "")}/report${queryText(choice)}`,
  );
  // What the other choices match changes with each sweep, so the address takes the series itself.
  const shown = answer.loading || answer.error ? undefined : answer.value?.analysis?.series.id;
  useEffect(() => {
    if (shown && !choice.series)
      setQuery({ series: shown, device: null, size: null, version: null, sweep: null });
  }, [shown, choice.series]);
  return (
    <Loaded answer={answer}>
      {(report) => (
        <ReportPage report={report} query={query} actions={<SweepLink report={report} />} />
      )}
    </Loaded>
  );
}

export function SavedReport({ address: { query } }: { address: Address }) {
  const asked = ({ analysis }: Report) => String(analysis?.series.id) === query.get("series");
  const report = savedReports?.find(asked) ?? savedReports?.[0];
  return report ? <ReportPage report={report} query={query} /> : null;
}
