// The one timer that keeps every view fresh. It asks the daemon whether anything has changed, and
// so also learns when the daemon has stopped answering and when it is back.
import { useLayoutEffect, useState } from "preact/hooks";
import { send } from "./request";
import { storedToken } from "./token";

/** `locked` is a daemon that answers, but wants a token that the page does not have. */
export type News = "unchanged" | "changed" | "locked" | "down" | "back";

const intervalMs = 1000;
/** The daemon logs each request that it denies. */
const lockedIntervalMs = 30_000;
/** A daemon that is frozen, or behind a dead link, leaves a request open for minutes. */
const patienceMs = 5000;

const listeners = new Set<(news: News) => void>();
let stamp: string | undefined;
let down = false;
let timer: number | undefined;
let beating: Promise<void> | undefined;
let first: Promise<void> | undefined;

async function askForNews(): Promise<News> {
  try {
    const signal = AbortSignal.timeout(patienceMs);
    const response = await send({ method: "GET", path: "changes", token: storedToken(), signal });
    if (response.status >= 500) return "down";
    const before = stamp;
    if (response.ok) stamp = ((await response.json()) as { stamp: string }).stamp;
    return down ? "back" : !response.ok ? "locked" : stamp === before ? "unchanged" : "changed";
  } catch {
    return "down";
  }
}

/** Asks now, as after a write, and then once a second while the tab is in view. */
export function beat(): Promise<void> {
  clearTimeout(timer);
  beating ??= askForNews().then((news) => {
    beating = undefined;
    down = news === "down";
    for (const listener of [...listeners]) listener(news);
    if (document.hidden) return;
    timer = setTimeout(() => void beat(), news === "locked" ? lockedIntervalMs : intervalMs);
  });
  return beating;
}

/** Resolves once there is a stamp to compare with, so that no change after it is missed. */
export function started(): Promise<void> {
  if (!first) {
    first = beat();
    document.addEventListener("visibilitychange", () => void beat());
  }
  return first;
}

/** Calls `listener` at each beat, until the function that it returns is called. */
export function onNews(listener: (news: News) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useDaemonIsDown(): boolean {
  const [isDown, setDown] = useState(down);
  useLayoutEffect(() => onNews(() => setDown(down)), []);
  return isDown;
}
