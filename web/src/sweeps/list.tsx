// The sweeps that are running, those that wait, and those that have ended.
import { type ComponentChildren, Fragment } from "preact";
import { link, queryText } from "../address";
import { Card, Headings, Table } from "../components/card";
import { Pages } from "../components/pages";
import { Loaded } from "../components/states";
import { call, useAnswer } from "../daemon";
import * as format from "../format";
import { State, SweepAction, askedBy, deviceName, sizesText, took } from "./parts";
import { type Device, type Sweep, useDevices } from "./sweep";
import { UnderWay } from "./under_way";

const pageLength = 25;

interface Page {
  sweeps: Sweep[];
  next: number | null;
}

interface ListProps {
  page: Page;
  devices: Device[];
  query: URLSearchParams;
}

function FirstCells({ sweep, devices }: { sweep: Sweep; devices: Device[] }) {
  const id = String(sweep.id);
  return (
    <>
      <td>
        <a href={link(["sweeps", id])} aria-label={`Sweep ${id}`}>
          {id}
        </a>
      </td>
      <th scope="row" class="name">
        <a href={link(["sweeps", id, "report"])}>{sweep.kernel}</a>
        <small class="line">{askedBy(sweep)}</small>
      </th>
      <td class="name">
        {sizesText(sweep)}
        <small class="line">{deviceName(sweep, devices)}</small>
      </td>
    </>
  );
}

function Waiting({ page: { sweeps, next }, devices, query }: ListProps) {
  if (sweeps.length === 0 && !query.has("waiting")) return null;
  return (
    <Card
      title="Waiting"
      note="The latest is listed first. The highest priority starts first, and then the oldest."
    >
      <Table label="Waiting sweeps">
        <Headings names={["#", "Kernel", "Size and device", ">Priority", ""]} />
        <tbody>
          {sweeps.map((sweep) => (
            <tr key={sweep.id}>
              <FirstCells sweep={sweep} devices={devices} />
              <td class="number">
                {sweep.origin === "user" ? sweep.priority : format.words(sweep.origin)}
              </td>
              <td class="number">
                <SweepAction sweep={sweep} small />
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
      <Pages name="waiting" query={query} next={next} />
    </Card>
  );
}

function Ended({ page: { sweeps, next }, devices, query }: ListProps) {
  if (sweeps.length === 0 && !query.has("ended")) return null;
  const rows = sweeps.map((sweep) => (
    <Fragment key={sweep.id}>
      <tr>
        <FirstCells sweep={sweep} devices={devices} />
        <td class="muted">{sweep.finished_at && format.date(sweep.finished_at)}</td>
        <td class="number">{took(sweep)}</td>
        <td>
          <State sweep={sweep} />
        </td>
        <td class="number">
          <SweepAction sweep={sweep} small />
        </td>
      </tr>
      {sweep.error && (
        <tr class="opened">
          <td colSpan={7}>
            <div class="trial-details">
              <pre tabIndex={0}>{sweep.error}</pre>
            </div>
          </td>
        </tr>
      )}
    </Fragment>
  ));
  return (
    <Card title="Ended">
      <Table label="Ended sweeps">
        <Headings names={["#", "Kernel", "Size and device", "Ended", ">Took", "State", ""]} />
        <tbody>{rows}</tbody>
      </Table>
      <Pages name="ended" query={query} next={next} />
    </Card>
  );
}

interface SweepListsProps {
  query: URLSearchParams;
  /** Shown while there has never been a sweep. */
  ifNone: ComponentChildren;
}

export function SweepLists({ query, ifNone }: SweepListsProps) {
  const devices = useDevices();
  const [waitingAfter, endedAfter] = [query.get("waiting"), query.get("ended")];
  function load(signal: AbortSignal) {
    const list = (state: string, limit: number, after: string | null) =>
      call<Page>("GET", `sweeps${queryText({ state, limit, after })}`, undefined, signal);
    return Promise.all([
      list("running,cancelling", 1000, null),
      list("queued", pageLength, waitingAfter),
      list("done,failed,cancelled", pageLength, endedAfter),
    ]);
  }
  const answer = useAnswer(load, [waitingAfter, endedAfter], true);
  function lists([running, waiting, ended]: [Page, Page, Page]) {
    const isEmpty = [running, waiting, ended].every(({ sweeps }) => sweeps.length === 0);
    if (isEmpty && !waitingAfter && !endedAfter) return ifNone;
    return (
      <>
        {running.sweeps.toReversed().map((sweep) => (
          <UnderWay key={sweep.id} sweep={sweep} devices={devices} />
        ))}
        <Waiting page={waiting} devices={devices} query={query} />
        <Ended page={ended} devices={devices} query={query} />
      </>
    );
  }
  return <Loaded answer={answer}>{lists}</Loaded>;
}
