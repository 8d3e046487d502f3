import { type Address, link, linkWith, queryText } from "../address";
import { Curves } from "../calculator/curves";
import { EntryTable } from "../calculator/entry_table";
import { FileInput, useUpload } from "../calculator/file_input";
import { FileKernels } from "../calculator/file_kernels";
import { Form, onTarget } from "../calculator/form";
import { Fresh } from "../calculator/fresh";
import { type Setting, questionOf } from "../calculator/inputs";
import {
  type Catalogue,
  type Entry,
  type Explained,
  type Listing,
  type Question,
  questionFor,
  useOccupancy,
} from "../calculator/model";
import { Advice, Result } from "../calculator/result";
import { Card } from "../components/card";
import { Empty, Loaded } from "../components/states";
import { Refusal, call, useAnswer } from "../daemon";

function SideBySide({ question, current }: { question: Question; current: string }) {
  const { value, error } = useOccupancy<Listing>(question);
  if (!value || error) return null;
  const cells = ({ arch, text }: Entry) => (
    <>
      <th scope="row">
        <a href={linkWith(onTarget(arch))}>{arch}</a>
      </th>
      <td class="number">{text.block}</td>
    </>
  );
  return (
    <Card
      title="On other architectures"
      note="The same numbers; a compiler may use other registers there."
    >
      <EntryTable
        label="Architectures"
        entries={value.kernels}
        headings={["Architecture", ">Threads"]}
        cells={cells}
        isCurrent={({ arch }) => arch === current}
      />
    </Card>
  );
}

function subjectOf(query: URLSearchParams): string | undefined {
  const [name, arch] = [query.get("name"), query.get("arch")];
  const changes = query.has("edited") ? ", with your changes" : "";
  return name ? `${name}${arch ? `, compiled for ${arch}` : ""}${changes}` : undefined;
}

interface WorkbenchProps {
  catalogue: Catalogue;
  setting: Setting;
  query: URLSearchParams;
}

function Workbench({ catalogue, setting, query }: WorkbenchProps) {
  const { target, arch } = setting;
  const upload = useUpload(target.name);
  const file = query.get("file");
  const hasNumbers = !file || query.has("registers");
  const numbers = questionOf(setting, query, ["kernel", "launch"]);
  const grid = questionOf(setting, query, ["grid"]);
  const answer = useOccupancy<Explained>(
    hasNumbers ? { ...numbers, ...grid, ...questionFor(target), curves: true } : undefined,
  );
  const family = catalogue.architectures
    .filter(({ vendor }) => vendor === arch.vendor)
    .map(({ name }) => name)
    .filter((name) => name === arch.name || !name.endsWith("-generic"));
  const ofFile = {
    file_id: file,
    ...questionOf(setting, query, ["launch"]),
    ...(query.has("target") && questionFor(target)),
  };
  const answers = (
    <>
      {file && <FileKernels key={upload.count} question={ofFile} query={query} />}
      {hasNumbers && (
        <Fresh answer={answer}>
          {(entry) => (
            <>
              <Result entry={entry} subject={subjectOf(query)} />
              <Advice entry={entry} />
              <Curves entry={entry} />
              <SideBySide question={{ ...numbers, arch: family }} current={arch.name} />
            </>
          )}
        </Fresh>
      )}
    </>
  );
  return (
    <div class="sidebar">
      <div class="stack">
        <FileInput upload={upload} />
        <Form catalogue={catalogue} setting={setting} query={query} error={answer.error} />
      </div>
      <div class="stack">
        {upload.reading !== undefined ? (
          <p class="loading" role="status">
            Reading {upload.reading}…
          </p>
        ) : upload.refusal ? (
          <Empty title="No kernel was read">Give another file or log, or type the numbers.</Empty>
        ) : (
          answers
        )}
      </div>
    </div>
  );
}

export function Calculator({ address: { query } }: { address: Address }) {
  // `target` is what the user named, and `arch` what a file's kernel is compiled for.
  const target = query.get("target") ?? query.get("arch") ?? "sm_90";
  const answer = useAnswer(
    (signal) => call<Catalogue>("GET", `architectures${queryText({ target })}`, undefined, signal),
    [target],
  );
  const unknown = answer.error instanceof Refusal && answer.error.status === 400;
  return (
    <>
      <div>
        <h1>Occupancy calculator</h1>
        <p class="muted">The page's address holds every input, so a link restores it.</p>
      </div>
      {unknown && !answer.loading ? (
        <Empty title={`This daemon knows no architecture or GPU called "${target}"`}>
          <a href={link(["calculator"])}>Start afresh</a>
        </Empty>
      ) : (
        <Loaded answer={answer}>
          {(catalogue) => {
            const { target, architectures } = catalogue;
            const arch = architectures.find(({ name }) => name === target.arch);
            return (
              arch && <Workbench catalogue={catalogue} setting={{ target, arch }} query={query} />
            );
          }}
        </Loaded>
      )}
    </>
  );
}
