// Rows of a table that open to show more. The address holds their numbers, as `open=3,7`.
import { setQuery } from "../address";

export function openRows(query: URLSearchParams): number[] {
  return (query.get("open") ?? "").split(",").map(Number).filter(Boolean);
}

/** `row` counts from 1. */
export function Disclosure(props: { row: number; query: URLSearchParams; label: string }) {
  const { row, query, label } = props;
  const rows = openRows(query);
  const isOpen = rows.includes(row);
  const toggled = isOpen ? rows.filter((each) => each !== row) : [...rows, row];
  return (
    <button
      class="disclosure"
      aria-expanded={isOpen}
      aria-label={label}
      onClick={() => setQuery({ open: toggled.join() })}
    />
  );
}
