import { useEffect } from "preact/hooks";
import { type Address, link, linkWith, queryText } from "../address";
import { Card, Headings, Table } from "../components/card";
import { Pages } from "../components/pages";
import { Empty, Loaded } from "../components/states";
import { useGet } from "../daemon";
import * as format from "../format";
import { type Entry, OneProfile } from "../profiles/one_profile";

interface Page {
  profiles: Entry[];
  next: number | null;
}

function ProfileList({
  page,
  shown,
  query,
}: {
  page: Page;
  shown: string;
  query: URLSearchParams;
}) {
  return (
    <Card title="Programs">
      <Table label="Programs">
        <Headings names={["Command", "Recorded"]} />
        <tbody>
          {page.profiles.map(({ id, command, recorded_at }) => (
            <tr key={id} aria-current={String(id) === shown}>
              <th scope="row" class="wraps">
                <a href={link(["profiles", String(id)], { older: query.get("older") })}>
                  {command}
                </a>
              </th>
              <td>{format.date(recorded_at)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
      <Pages name="older" query={query} next={page.next} />
    </Card>
  );
}

export function Profiles({ address: { path, query } }: { address: Address }) {
  const answer = useGet<Page>(`profiles${queryText({ limit: 25, after: query.get("older") })}`);
  const id = path[1];
  const latest = answer.value?.profiles[0]?.id;
  useEffect(() => {
    // The address names the profile, so that a link shows the same one when there is a newer.
    if (!id && latest) location.replace(linkWith({}, ["profiles", String(latest)]));
  }, [latest]);
  return (
    <>
      <h1>Profiles</h1>
      <Loaded answer={answer}>
        {(page) =>
          id ? (
            <>
              <OneProfile id={id} query={query} />
              <ProfileList page={page} shown={id} query={query} />
            </>
          ) : (
            !latest && (
              <Empty title="No program has been profiled">
                <p class="muted">
                  <code>warpfit profile -- ./app</code> lists a CUDA program&apos;s kernels, and
                  ranks what is worth tuning.
                </p>
              </Empty>
            )
          )
        }
      </Loaded>
    </>
  );
}
