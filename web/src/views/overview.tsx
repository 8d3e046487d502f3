import { type Address, link, linkWith, setQuery } from "../address";
import { Card, Headings, Table } from "../components/card";
import { Badge, Bar, type Tone } from "../components/figures";
import { NoKernels } from "../components/no_kernels";
import { Empty, Loaded } from "../components/states";
import { useGet } from "../daemon";
import * as format from "../format";
import type { Size } from "../report/document";
import { SweepLists } from "../sweeps/list";

interface TunedSize {
  series: number;
  size: Size;
  trial_count: number;
  concluded_at: number | null;
  state: string;
  why: string;
}

interface Coverage {
  key: string;
  name: string;
  backend: string;
  gain_over_default: number | null;
  text: Record<"gain_over_default" | "gain_over_occupancy_pick", string | null>;
  sizes: TunedSize[];
  missed: { size: Size; count: number }[];
}

interface Kernel {
  name: string;
  has_spec: boolean;
  devices: Coverage[];
}

interface Row {
  kernel: Kernel;
  coverage: Coverage;
}

/** What the rows of the overview have in common. */
interface Layout {
  /** The gain that fills a bar. */
  most: number;
  allSizes: boolean;
}

const sizesShown = 4;
const missesShown = 20;
const tones: Record<string, Tone> = {
  current: "good",
  imported: "plain",
  unfinished: "accent",
  pinned: "accent",
};

/** A badge for each state of the sizes. `current` shows only if all of them are. */
function States({ sizes }: { sizes: TunedSize[] }) {
  if (sizes.length === 0) return <Badge tone="plain">not tuned</Badge>;
  const states = new Set(sizes.map(({ state }) => state));
  if (states.size > 1) states.delete("current");
  const badges = [...states].map((state) => {
    const these = sizes.filter((each) => each.state === state);
    const title = these.map(({ size, why }) => why && `${format.size(size)}: ${why}`).join("\n");
    return (
      <Badge key={state} tone={tones[state] ?? "warning"} title={title.trim()}>
        {state}
        {these.length < sizes.length && `: ${these.length} of ${sizes.length}`}
      </Badge>
    );
  });
  return <span class="badges">{badges}</span>;
}

function Sizes({ kernel, coverage: { sizes }, allSizes }: Row & Layout) {
  const chips = sizes.map(({ series, size, state, why }) => (
    <a key={series} href={link(["kernels", kernel.name], { series })} title={why}>
      {format.size(size)}
      {state !== "current" && sizes.some((each) => each.state !== state) && (
        <small> ({state})</small>
      )}
    </a>
  ));
  // The smallest and the largest say most about what is covered.
  const hidden = sizes.length - sizesShown;
  if (hidden > 1 && !allSizes) {
    chips.splice(
      sizesShown / 2,
      hidden,
      <a key="more" href={linkWith({ sizes: "all" })}>
        {hidden} more
      </a>,
    );
  }
  return <span class="chips">{chips}</span>;
}

function KernelRow(props: Row & Layout) {
  const { kernel, coverage, most } = props;
  const { gain_over_default: gain, text, sizes } = coverage;
  const latest = Math.max(0, ...sizes.map(({ concluded_at }) => concluded_at ?? 0));
  const device = sizes.length > 0 ? coverage.key : null;
  return (
    <tr>
      <th scope="row" class="name">
        <a href={link(["kernels", kernel.name], { device })}>{kernel.name}</a>
      </th>
      <td>
        <span class="with-bar">
          {gain !== null && gain > 1 ? <Bar share={Math.log(gain) / Math.log(most)} /> : <span />}
          {format.typeset(text.gain_over_default ?? format.absent)}
        </span>
      </td>
      <td class="number">{format.typeset(text.gain_over_occupancy_pick ?? format.absent)}</td>
      <td class="wraps">
        <Sizes {...props} />
      </td>
      <td class="number">{format.count(sizes.reduce((sum, each) => sum + each.trial_count, 0))}</td>
      <td class="muted breaks">{latest ? format.date(latest) : format.absent}</td>
      <td>
        <States sizes={sizes} />
      </td>
    </tr>
  );
}

function Device({ rows, device, ...layout }: { rows: Row[]; device: Coverage } & Layout) {
  return (
    <Card title={format.device(device)} note={<code>{device.key}</code>}>
      <Table label={`Kernels on ${format.device(device)}`}>
        <Headings
          names={[
            "Kernel",
            "Gain over the default",
            ">Over the occupancy API",
            "Sizes",
            ">Trials",
            "Last sweep",
            "State",
          ]}
        />
        <tbody>
          {rows.map((row) => (
            <KernelRow key={row.kernel.name} {...row} {...layout} />
          ))}
        </tbody>
      </Table>
    </Card>
  );
}

function Missed({ rows }: { rows: Row[] }) {
  const misses = rows
    .flatMap(({ kernel, coverage }) =>
      coverage.missed.map((miss) => ({ ...miss, kernel, coverage })),
    )
    .sort((a, b) => b.count - a.count);
  if (misses.length === 0) return null;
  return (
    <Card
      title="Missed sizes"
      note={`Applications asked for these, and no sweep has covered them. Up to ${missesShown} are listed, and up to 10 of one kernel.`}
    >
      <Table label="Missed sizes">
        <Headings names={["Kernel", "Size", "Device", ">Asked", ""]} />
        <tbody>
          {misses.slice(0, missesShown).map(({ kernel, coverage, size, count }, i) => {
            const sweep = {
              kernel: kernel.name,
              device: coverage.key,
              sizes: format.assignments(size),
            };
            return (
              <tr key={i}>
                <th scope="row" class="name">
                  {kernel.name}
                </th>
                <td>{format.size(size)}</td>
                <td>{format.device(coverage)}</td>
                <td class="number">{format.count(count)}</td>
                <td class="number">
                  <a href={link(["sweeps"], sweep)}>Sweep it</a>
                </td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Card>
  );
}

function Unswept({ kernels }: { kernels: Kernel[] }) {
  if (kernels.length === 0) return null;
  return (
    <Card title="Not swept yet" note="These are registered. Choose one to sweep it.">
      <p class="actions">
        {kernels.map(({ name }) => (
          <a key={name} class="button" href={link(["sweeps"], { kernel: name })}>
            {name}
          </a>
        ))}
      </p>
    </Card>
  );
}

function Kernels({ all, query }: { all: Kernel[]; query: URLSearchParams }) {
  // An uploaded kernel is registered only once its sweep has run a trial.
  if (all.length === 0) return <SweepLists query={query} ifNone={<NoKernels />} />;
  const filter = query.get("filter") ?? "";
  const kernels = all.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  if (kernels.length === 0) return <Empty title="No kernel has that in its name" />;
  const rows = kernels.flatMap((kernel) =>
    kernel.devices.map((coverage) => ({ kernel, coverage })),
  );
  const most = Math.max(2, ...rows.map(({ coverage }) => coverage.gain_over_default ?? 1));
  const devices = new Map(rows.map(({ coverage }) => [coverage.key, coverage]));
  const groups = [...devices.values()]
    .map((device) => ({ device, rows: rows.filter(({ coverage }) => coverage.key === device.key) }))
    .sort((a, b) => b.rows.length - a.rows.length);
  return (
    <>
      {groups.map((group) => (
        <Device key={group.device.key} {...group} most={most} allSizes={query.has("sizes")} />
      ))}
      <Missed rows={rows} />
      <Unswept kernels={kernels.filter(({ devices }) => devices.length === 0)} />
    </>
  );
}

export function Overview({ address: { query } }: { address: Address }) {
  const answer = useGet<{ kernels: Kernel[] }>("overview");
  const filter = query.get("filter") ?? "";
  return (
    <>
      <div class="title">
        <h1>Kernels</h1>
        {(answer.value?.kernels.length ?? 0) > 0 && (
          <input
            type="search"
            aria-label="Find a kernel"
            placeholder="Find a kernel"
            value={filter}
            onInput={(e) => setQuery({ filter: e.currentTarget.value })}
          />
        )}
      </div>
      <Loaded answer={answer}>{({ kernels }) => <Kernels all={kernels} query={query} />}</Loaded>
    </>
  );
}
