import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { setQuery } from "../address";
import { Card, Table } from "../components/card";
import { Choice, Field, type Option } from "../components/controls";
import { Problem } from "../components/states";
import * as format from "../format";
import { type Analysis, type Cell, cell, configOf } from "./document";
import { PinButtons } from "./pins";
import { contenders } from "./roles";
import { savedReports } from "./saved";
import type { SectionProps } from "./section";
import { Status } from "./status";
import { type NamedColumn, filterTrials, firstTrials, sortKeys } from "./trial_order";

const pageLength = 20;

interface Shown extends NamedColumn {
  /** Its name in the address, where a parameter must not be taken for a column of that name. */
  key: string;
  heading: ComponentChildren;
  show: (value: number | string) => ComponentChildren;
  isText?: boolean;
}

function shownColumns({ trials, series }: Analysis): Shown[] {
  const best = series.best?.time_us ?? 1;
  const column = (name: keyof typeof trials.columns, heading: string, show: Shown["show"]) => ({
    ...trials.columns[name],
    key: name,
    name,
    heading,
    show,
  });
  const bytes = (value: Cell) => format.bytes(Number(value));
  const time = (us: Cell) => (
    <>
      {format.time(Number(us))} <small class="slowdown">{format.ratio(Number(us) / best)}</small>
    </>
  );
  const order = Array.from({ length: trials.count }, (_, i) => i + 1);
  const all: Shown[] = [
    { key: "trial", name: "trial", heading: "#", values: order, show: String },
    ...trials.config.map((parameter) => ({
      ...parameter,
      key: `config.${parameter.name}`,
      heading: <code>{parameter.name}</code>,
      show: String,
    })),
    column("time_us", "Time", time),
    { ...column("status", "Status", (name) => <Status name={String(name)} />), isText: true },
    column("registers", "Registers", String),
    column("spill_bytes", "Spills", bytes),
    column("shared_bytes", "Shared", bytes),
    column("occupancy", "Occupancy", (share) => format.percent(Number(share))),
    { ...column("limiter", "Limiter", (names) => format.words(String(names))), isText: true },
    { ...column("reason", "Reason", (text) => <span class="clipped">{text}</span>), isText: true },
  ];
  return all.filter(({ values }) => values.some((value) => value !== null));
}

function SortHeading({ column, sort }: { column: Shown; sort: string }) {
  const { key, heading, isText } = column;
  const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
  return (
    <th scope="col" class={isText ? undefined : "number"} aria-sort={order}>
      <button onClick={() => setQuery({ sort: sort === key ? `-${key}` : key, page: null })}>
        {heading}
      </button>
    </th>
  );
}

function Details({ analysis, trial }: { analysis: Analysis; trial: number }) {
  const { columns } = analysis.trials;
  const [block, grid, low, high, reason] = [
    columns.block,
    columns.grid,
    columns.low_us,
    columns.high_us,
    columns.reason,
  ].map((column) => cell(column, trial));
  return (
    <div class="trial-details">
      <p class="actions">
        {block && <span>Block {block}</span>}
        {grid && <span>Grid {grid}</span>}
        {low && (
          <span>
            95% interval {format.time(Number(low))} to {format.time(Number(high))}
          </span>
        )}
      </p>
      {cell(columns.time_us, trial) !== null && (
        <PinButtons config={configOf(analysis.trials, trial)} />
      )}
      {reason && <pre tabIndex={0}>{reason}</pre>}
    </div>
  );
}

function Row({
  analysis,
  columns,
  trial,
}: {
  analysis: Analysis;
  columns: Shown[];
  trial: number;
}) {
  const [open, setOpen] = useState(false);
  const config = configOf(analysis.trials, trial);
  const roles = contenders(analysis.series).filter((each) =>
    Object.entries(each.trial.config).every(([name, value]) => config[name] === value),
  );
  return (
    <>
      <tr>
        <td class="gutter">
          <button
            class="disclosure"
            aria-expanded={open}
            aria-label={`Details of trial ${trial + 1}`}
            onClick={() => setOpen(!open)}
          />
          {roles.map(({ key, label, glyph }) => (
            <span key={key} class={key} role="img" aria-label={label} title={label}>
              {glyph}
            </span>
          ))}
          {roles.length === 0 && !!cell(analysis.trials.columns.tied, trial) && <small>tie</small>}
        </td>
        {columns.map((column) => {
          const value = cell(column, trial);
          return (
            <td key={column.key} class={column.isText ? undefined : "number"}>
              {value !== null && column.show(value)}
            </td>
          );
        })}
      </tr>
      {open && (
        <tr class="opened">
          <td colSpan={columns.length + 1}>
            <Details analysis={analysis} trial={trial} />
          </td>
        </tr>
      )}
    </>
  );
}

function Pager({ page, rows }: { page: number; rows: number }) {
  const [first, last] = [page * pageLength, Math.min(rows, (page + 1) * pageLength)];
  return (
    <div class="pager">
      <span class="muted" role="status">
        {rows === 0
          ? "No trial passes the filter."
          : `${format.count(first + 1)} to ${format.count(last)} of ${format.count(rows)}`}
      </span>
      <button disabled={page === 0} onClick={() => setQuery({ page })}>
        Previous
      </button>
      <button disabled={last === rows} onClick={() => setQuery({ page: page + 2 })}>
        Next
      </button>
    </div>
  );
}

function useChosen({ trials }: Analysis, columns: Shown[], filter: string, only: string) {
  return useMemo(() => {
    const rows: number[] = [];
    for (let trial = 0; trial < trials.count; ++trial) {
      if (!only || cell(trials.columns.status, trial) === only) rows.push(trial);
    }
    try {
      return { rows: filterTrials(rows, columns, filter) };
    } catch (error) {
      return { rows: [], error: error as Error };
    }
  }, [columns, filter, only]);
}

function usePage(
  { trials }: Analysis,
  columns: Shown[],
  rows: number[],
  sort: string,
  page: number,
) {
  return useMemo(() => {
    const column = columns.find(({ key }) => key === sort.replace(/^-/, ""));
    const keys = sortKeys(trials.count, column ?? trials.columns.time_us, sort.startsWith("-"));
    return firstTrials(rows, keys, (page + 1) * pageLength).slice(page * pageLength);
  }, [rows, sort, page]);
}

export function TrialTable({ analysis, query }: SectionProps) {
  const columns = useMemo(() => shownColumns(analysis), [analysis]);
  const [filter, status] = [query.get("filter") ?? "", query.get("status") ?? ""];
  const sort = query.get("sort") ?? "time_us";
  const { rows, error } = useChosen(analysis, columns, filter, status);
  const asked = Math.floor(Number(query.get("page"))) || 1;
  const page = Math.max(0, Math.min(asked, Math.ceil(rows.length / pageLength)) - 1);
  const shown = usePage(analysis, columns, rows, sort, page);
  const statuses = Object.entries(analysis.status_counts).map(([name, count]): Option => [
    name,
    `${format.words(name)} (${format.count(count)})`,
  ]);
  const controls = (
    <>
      <Field label="Filter">
        <input
          type="search"
          placeholder="time_us<50 registers>=64"
          value={filter}
          onInput={(e) => setQuery({ filter: e.currentTarget.value, page: null })}
        />
      </Field>
      <Choice
        label="Status"
        value={status}
        options={[["", "any"], ...statuses]}
        onChange={(status) => setQuery({ status, page: null })}
      />
    </>
  );
  return (
    <Card
      title="All trials"
      note={`Open a row for its launch and its log${savedReports ? "" : ", or to pin it"}.`}
      controls={controls}
      wide
    >
      <Problem error={error} />
      <Table label="Trials">
        <thead>
          <tr>
            <td />
            {columns.map((column) => (
              <SortHeading key={column.key} column={column} sort={sort} />
            ))}
          </tr>
        </thead>
        <tbody class="dense">
          {shown.map((trial) => (
            <Row key={trial} analysis={analysis} columns={columns} trial={trial} />
          ))}
        </tbody>
      </Table>
      <Pager page={page} rows={rows.length} />
    </Card>
  );
}
