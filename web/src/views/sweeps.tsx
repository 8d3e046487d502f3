import { type Address, link } from "../address";
import { NoKernels } from "../components/no_kernels";
import { Empty, Loaded } from "../components/states";
import { call, useAnswer } from "../daemon";
import { SweepLists } from "../sweeps/list";
import { OneSweep } from "../sweeps/one_sweep";
import { Start } from "../sweeps/start";

interface KernelPage {
  kernels: { name: string; has_spec: boolean }[];
  next: string | null;
}

/** The names of all kernels that have a spec. */
async function loadKernels(signal: AbortSignal): Promise<string[]> {
  const names: string[] = [];
  for (let after: string | null = ""; after !== null;) {
    const path: string = `kernels?limit=1000&after=${encodeURIComponent(after)}`;
    const { kernels, next } = await call<KernelPage>("GET", path, undefined, signal);
    names.push(...kernels.filter(({ has_spec }) => has_spec).map(({ name }) => name));
    after = next;
  }
  return names;
}

function Queue({ query }: { query: URLSearchParams }) {
  const answer = useAnswer(loadKernels, [], true);
  const noSweeps = (
    <Empty title="No sweeps yet">
      <p class="muted">Start one, and watch it here. It goes on if this page is closed.</p>
    </Empty>
  );
  return (
    <Loaded answer={answer}>
      {(kernels) =>
        kernels.length === 0 ? (
          <SweepLists query={query} ifNone={<NoKernels />} />
        ) : (
          <div class="sidebar">
            <Start kernels={kernels} query={query} />
            <div class="stack">
              <SweepLists query={query} ifNone={noSweeps} />
            </div>
          </div>
        )
      }
    </Loaded>
  );
}

export function Sweeps({ address: { path, query } }: { address: Address }) {
  const [, id, goal] = path;
  return (
    <>
      <div class="title">
        <h1>Sweeps</h1>
        {id && <a href={link(["sweeps"])}>All sweeps</a>}
      </div>
      {id ? <OneSweep id={id} toReport={goal === "report"} /> : <Queue query={query} />}
    </>
  );
}
