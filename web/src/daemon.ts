// Reading from the daemon and writing to it, as views do.
import { useEffect, useRef, useState } from "preact/hooks";
import { beat, onNews, started } from "./heartbeat";
import { Unreachable, send } from "./request";
import { type TypedToken, askForToken, keepToken, storedToken } from "./token";

/** An answer other than success; its message is the daemon's. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

async function refusalOf(response: Response): Promise<Refusal | undefined> {
  if (response.ok) return undefined;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  return new Refusal(response.status, problem.detail ?? `HTTP status ${response.status}`);
}

/** What is wrong with the token, if another one would help. A 403 may also be for a host's name. */
function tokenProblem({ status, message }: Refusal): string | undefined {
  if (status === 401) return "The daemon did not accept that token.";
  if (status === 403 && message.includes("read-only token")) {
    return "That is the read-only token, and this needs the full one.";
  }
  return undefined;
}

/** Calls a route under /v1, asking for the token if the daemon wants one. */
export async function call<T>(method: string, path: string, body?: unknown, signal?: AbortSignal) {
  let typed: TypedToken | null = null;
  for (;;) {
    const token: string | null = typed?.token ?? storedToken();
    const response = await send({ method, path, token, body, signal });
    const refusal = await refusalOf(response);
    const problem: string | undefined = refusal && tokenProblem(refusal);
    if (!problem) {
      if (typed) {
        keepToken(typed);
        void beat();
      }
      if (refusal) throw refusal;
      return (response.status === 204 ? undefined : await response.json()) as T;
    }
    typed = await askForToken(token === null ? undefined : problem);
    if (!typed) throw new Refusal(401, "This needs the daemon's token, and none was given.");
  }
}

export interface Answer<T> {
  /** The latest value, which stays while the next is on its way. */
  value?: T;
  error?: Error;
  /** The value and the error are not yet those of the present inputs. */
  loading: boolean;
  reload: () => void;
}

/** Refreshing a large answer takes at most a quarter of the time, up to this pause. */
const longestPauseMs = 10_000;

/**
 * Loads a value, and again whenever `inputs` change or, if it failed, when the daemon is back. One
 * that is `live` is also loaded again whenever something has changed in the daemon.
 */
export function useAnswer<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
  live = false,
): Answer<T> {
  const [state, setState] = useState<{ value?: T; error?: Error; inputs?: unknown[] }>({});
  const [attempt, setAttempt] = useState(0);
  const present = [...inputs, attempt];
  useEffect(() => {
    let request: AbortController | undefined;
    let [outdated, failed, notBefore] = [false, false, 0];
    async function ask() {
      request?.abort();
      const { signal } = (request = new AbortController());
      await started();
      outdated = failed = false;
      const began = performance.now();
      try {
        const loaded = await load(signal);
        if (signal.aborted) return;
        // An equal value keeps its identity, so that charts are not drawn again.
        const isSame = (value?: T) => value && JSON.stringify(value) === JSON.stringify(loaded);
        setState(({ value }) => ({ value: isSame(value) ? value : loaded, inputs: present }));
      } catch (error) {
        if (signal.aborted) return;
        setState(({ value }) => ({ value, error: error as Error, inputs: present }));
        failed = true;
        outdated ||= live && !(error instanceof Refusal && error.status < 500);
      }
      request = undefined;
      notBefore = performance.now() + Math.min(3 * (performance.now() - began), longestPauseMs);
    }
    const stopListening = onNews((news) => {
      if (news === "down") return;
      outdated ||= live && news === "changed";
      const due = outdated && !request && performance.now() >= notBefore;
      if (news === "back" ? live || failed || request : due) void ask();
    });
    void ask();
    return () => {
      request?.abort();
      stopListening();
    };
  }, present);
  return {
    value: state.value,
    error: state.error,
    loading: !present.every((input, i) => Object.is(input, state.inputs?.[i])),
    reload: () => setAttempt((count) => count + 1),
  };
}

/** A route's answer, kept fresh. */
export function useGet<T>(path: string): Answer<T> {
  return useAnswer((signal) => call<T>("GET", path, undefined, signal), [path], true);
}

/** Runs one write at a time, and keeps whether it is under way and how it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  // The state would show a first call only after the next render.
  const running = useRef(false);
  useEffect(() => {
    if (!(state.error instanceof Unreachable)) return;
    return onNews((news) => {
      if (news === "back") setState({ busy: false });
    });
  }, [state.error]);
  async function perform(action: () => Promise<unknown>) {
    running.current = true;
    setState({ busy: true });
    const error = await action().then(
      () => undefined,
      (error: unknown) => error as Error,
    );
    running.current = false;
    setState({ busy: false, error });
    void beat();
  }
  function run(action: () => Promise<unknown>) {
    if (!running.current) void perform(action);
  }
  return { ...state, run };
}
