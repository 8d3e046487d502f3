import { linkWith } from "../address";

interface PagesProps {
  /** The member of the address that holds where the list starts. */
  name: string;
  query: URLSearchParams;
  /** The route's cursor for the next page; null on the last. */
  next: number | null;
}

/** Links to the other pages of a list that has the latest first. */
export function Pages({ name, query, next }: PagesProps) {
  if (next === null && !query.has(name)) return null;
  return (
    <div class="pager">
      <span class="muted">{next === null ? "There are no older ones." : "There are more."}</span>
      {query.has(name) && (
        <a class="button" href={linkWith({ [name]: null })}>
          Latest
        </a>
      )}
      {next !== null && (
        <a class="button" href={linkWith({ [name]: next })}>
          Older
        </a>
      )}
    </div>
  );
}
