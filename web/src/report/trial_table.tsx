import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { setQuery } from "../address";
import { Card, Table } from "../components/card";
import { Choice, Field, type Option } from "../components/controls";
import { Disclosure, openRows } from "../components/disclosure";
import { Problem } from "../components/states";
import * as format from "../format";
import { type Analysis, type Cell, type Trial, cell, configOf, same } from "./document";
import { PinButtons, canPin } from "./pins";
import { contenders } from "./roles";
import type { SectionProps } from "./section";
import { Status } from "./status";
import { type NamedColumn, byteUnits, filterTrials, shareUnits, timeUnits } from "./trial_filter";
import { firstTrials, sortKeys } from "./trial_order";

const pageLength = 20;

interface Shown extends NamedColumn {
  /** Its name in the address, where a parameter must not be taken for a column of that name. */
  key: string;
  heading: ComponentChildren;
  /** `worded` is the trial as the server has worded it, if the report names it elsewhere too. */
  show: (value: number | string, trial: number, worded?: Trial) => ComponentChildren;
  isText?: boolean;
}

function allColumns({ trials, series }: Analysis): Shown[] {
  const best = series.best?.time_us ?? 1;
  const column = (name: keyof typeof trials.columns, heading: string, show: Shown["show"]) => ({
    ...trials.columns[name],
    key: name,
    name,
    heading,
    show,
  });
  const bytes = (value: Cell) => format.bytes(Number(value));
  const time: Shown["show"] = (us, trial, worded) => (
    <>
      {worded ? format.typeset(worded.text.time) : format.time(Number(us))}{" "}
      <small class="slowdown">
        {cell(trials.columns.tied, trial)
          ? "tie"
          : format.ratio((worded?.time_us ?? Number(us)) / best)}
      </small>
    </>
  );
  const { values: shares, texts } = trials.columns.occupancy;
  const order = Array.from({ length: trials.count }, (_, i) => i + 1);
  // Time and status come first, since any number of parameters may follow.
  return [
    { key: "trial", name: "trial", heading: "#", values: order, show: String },
    { ...column("time_us", "Time", time), units: timeUnits },
    { ...column("status", "Status", (name) => <Status name={String(name)} />), isText: true },
    ...trials.config.map((parameter) => ({
      ...parameter,
      key: `config.${parameter.name}`,
      heading: <code>{parameter.name}</code>,
      show: String,
    })),
    column("registers", "Registers", String),
    { ...column("spill_bytes", "Spills", bytes), units: byteUnits, otherwise: 0 },
    { ...column("shared_bytes", "Shared", bytes), units: byteUnits, otherwise: 0 },
    {
      ...column("occupancy", "Occupancy", (share) => texts?.[shares.indexOf(share)]),
      units: shareUnits,
    },
    { ...column("limiter", "Limiter", (names) => format.words(String(names))), isText: true },
    { ...column("reason", "Reason", (text) => <span class="clipped">{text}</span>), isText: true },
  ];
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

interface RowProps {
  section: SectionProps;
  trial: number;
}

function Details({ section, trial, worded }: RowProps & { worded?: Trial }) {
  const { analysis } = section;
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
            95% interval{" "}
            {worded?.text.interval
              ? format.typeset(worded.text.interval)
              : `${format.time(Number(low))} to ${format.time(Number(high))}`}
          </span>
        )}
      </p>
      {canPin(section) && cell(columns.time_us, trial) !== null && (
        <PinButtons section={section} config={configOf(analysis.trials, trial)} />
      )}
      {reason && <pre tabIndex={0}>{reason}</pre>}
    </div>
  );
}

function Row({ section, trial, columns }: RowProps & { columns: Shown[] }) {
  const { analysis, query } = section;
  const config = configOf(analysis.trials, trial);
  const roles = contenders(analysis.series).filter((each) => same(each.trial.config, config));
  const worded = roles[0]?.trial ?? analysis.ties.find((each) => same(each.config, config));
  const isPinned = analysis.pins.some(
    (pin) =>
      same(pin.config, config) && same(pin.size ?? analysis.series.size, analysis.series.size),
  );
  return (
    <>
      <tr>
        <td class="gutter">
          <Disclosure row={trial + 1} query={query} label={`Details of trial ${trial + 1}`} />
          {roles.map(({ key, label, glyph }) => (
            <span key={key} class={key} role="img" aria-label={label} title={label}>
              {glyph}
            </span>
          ))}
          {isPinned && <small> pinned</small>}
        </td>
        {columns.map((column) => {
          const value = cell(column, trial);
          return (
            <td key={column.key} class={column.isText ? undefined : "number"}>
              {value !== null && column.show(value, trial, worded)}
            </td>
          );
        })}
      </tr>
      {openRows(query).includes(trial + 1) && (
        <tr class="opened">
          <td colSpan={columns.length + 1}>
            <Details section={section} trial={trial} worded={worded} />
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

export function TrialTable(section: SectionProps) {
  const { analysis, query } = section;
  const all = useMemo(() => allColumns(analysis), [analysis]);
  const columns = useMemo(
    () => all.filter(({ values }) => values.some((value) => value !== null)),
    [all],
  );
  const filter = query.get("filter") ?? "";
  const status =
    Object.keys(analysis.status_counts).find((name) => name === query.get("status")) ?? "";
  const sort = query.get("sort") ?? "time_us";
  const { rows, error } = useChosen(analysis, all, filter, status);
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
          placeholder="time<1ms registers>=64"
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
      note={`Open a row for its launch and its log${canPin(section) ? ", or to pin it" : ""}.`}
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
            <Row key={trial} section={section} columns={columns} trial={trial} />
          ))}
        </tbody>
      </Table>
      <Pager page={page} rows={rows.length} />
    </Card>
  );
}
