import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { type Address, link, useAddress } from "./address";
import { Empty, Problem, Sentence } from "./components/states";
import { ThemeChoice } from "./components/theme_choice";
import { TokenDialog } from "./components/token_dialog";
import { useDaemonIsDown } from "./heartbeat";
import { savedReports } from "./report/saved";
import { Unreachable } from "./request";
import { type View, savedReportView, views } from "./views/all";

function Logo() {
  return (
    <svg viewBox="0 0 16 16" width="18" height="18" aria-hidden="true">
      <path d="M1 1h6v6H1zM1 9h6v6H1zM9 9h6v6H9z" />
      <path d="M9 1h6v6H9z" opacity="0.3" />
    </svg>
  );
}

function Navigation({ current }: { current?: View }) {
  const lit = current?.under ?? current?.path;
  return (
    <nav aria-label="Views">
      {views
        .filter((view) => view.under === undefined)
        .map(({ path, title }) => (
          <a key={path} href={link([path])} aria-current={path === lit ? "page" : undefined}>
            {title}
          </a>
        ))}
    </nav>
  );
}

function Content({ view, address }: { view?: View; address: Address }) {
  const [error] = useErrorBoundary() as [Error | undefined, unknown];
  if (error) return <Problem error={error} retry={() => location.reload()} />;
  if (view) return <view.Page address={address} />;
  return (
    <Empty title="There is no such page">
      <a href={link([])}>Go to the overview</a>
    </Empty>
  );
}

export function App() {
  const address = useAddress();
  const isDown = useDaemonIsDown();
  const main = useRef<HTMLElement>(null);
  const view = savedReports
    ? savedReportView
    : views.find(({ path }) => path === (address.path[0] ?? ""));
  const place = address.path.join("/");

  useEffect(() => {
    const subject = savedReports?.[0]?.kernel.name ?? address.path[1];
    document.title = [subject, view?.title, "warpfit"].filter(Boolean).join(" · ");
    // A followed link may be gone now, which would leave the keyboard nowhere.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <header class="masthead">
        <div>
          <a class="brand" href={link([])}>
            <Logo />
            warpfit
          </a>
          {savedReports ? <span class="muted">Saved report</span> : <Navigation current={view} />}
          <div class="settings">
            {!savedReports && <TokenDialog />}
            <ThemeChoice />
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1} class={isDown ? "cut-off" : undefined}>
        {isDown && (
          <p class="problem outage" role="alert">
            <span>
              <Sentence text={new Unreachable().message} /> This page may be out of date, and
              catches up by itself.
            </span>
          </p>
        )}
        <Content key={place} view={view} address={address} />
      </main>
    </>
  );
}
