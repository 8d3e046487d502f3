// What a view shows while it has nothing to show.
import type { ComponentChildren } from "preact";
import type { Answer } from "../daemon";
import { useDaemonIsDown } from "../heartbeat";
import { Unreachable } from "../request";

/** A message of the program, whose `quoted` parts are code. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Problem({ error, retry }: { error?: Error; retry?: () => void }) {
  // An outage is announced once, at the top of the page.
  const isDown = useDaemonIsDown();
  if (!error || (isDown && error instanceof Unreachable)) return null;
  return (
    <div class="problem" role="alert">
      <p>
        <Sentence text={error.message} />
      </p>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

interface LoadedProps<T> {
  answer: Answer<T>;
  children: (value: T) => ComponentChildren;
}

/** Shows an answer's value. One that is out of date stays, dimmed, under the error. */
export function Loaded<T>({ answer, children }: LoadedProps<T>) {
  const { value, error, loading, reload } = answer;
  return (
    <>
      <Problem error={error} retry={reload} />
      {value === undefined ? (
        !error && (
          <p class="loading" role="status">
            Loading…
          </p>
        )
      ) : (
        <div class={error ? "stack outdated" : "stack"} aria-busy={loading}>
          {children(value)}
        </div>
      )}
    </>
  );
}
