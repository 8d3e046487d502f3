// The kernels of a file that the daemon keeps. It searches, ranks and pages them.
import { linkWith, setQuery } from "../address";
import { Card } from "../components/card";
import { Badge } from "../components/figures";
import { Remarks } from "../components/remarks";
import { useAnswer } from "../daemon";
import * as format from "../format";
import { EntryTable } from "./entry_table";
import { onTarget } from "./form";
import { Fresh } from "./fresh";
import { noFile, queryOf } from "./inputs";
import { type Entry, type Listing, type Question, ask, useOccupancy } from "./model";
import { remarks } from "./result";

const pageLength = 15;

function isChosen({ name, compiled_for }: Entry, query: URLSearchParams) {
  return name === query.get("name") && compiled_for === query.get("arch");
}

/** The kernel that the address names, as the file has it for the target, or else the worst. */
async function kernelToExplain(question: Question, query: URLSearchParams, signal: AbortSignal) {
  const name = query.get("name");
  const similar = name
    ? await ask<Listing>({ ...question, kernel: name }, signal).catch(() => undefined)
    : undefined;
  const namesakes = similar?.kernels.filter((kernel) => kernel.name === name) ?? [];
  const chosen = namesakes.filter((kernel) => isChosen(kernel, query));
  return (
    chosen.find(({ registers }) => String(registers) === query.get("registers")) ??
    chosen[0] ??
    namesakes[0] ??
    (await ask<Listing>({ ...question, limit: 1 }, signal)).kernels[0]
  );
}

/** Keeps the numbers in the address those of the file and the target, unless they were edited. */
function useChosenKernel(question: Question, query: URLSearchParams) {
  const { file_id, arch, gpu } = question;
  useAnswer(
    async (signal) => {
      if (query.has("edited")) return;
      const kernel = await kernelToExplain(question, query, signal);
      if (kernel && !signal.aborted) setQuery(queryOf(kernel));
    },
    // Until a kernel is chosen, a launch that the daemon refuses may be what stands in the way.
    [file_id, arch, gpu, query.has("registers") || JSON.stringify(question)],
  );
}

function cells(kernel: Entry) {
  const { text, warnings } = kernel;
  return (
    <>
      <th scope="row" class="kernel-name">
        <a href={linkWith(queryOf(kernel))} title={kernel.name}>
          {kernel.short_name}
        </a>{" "}
        {warnings && (
          <Badge tone="warning" title={warnings.join("\n")}>
            warning
          </Badge>
        )}
      </th>
      <td>{kernel.arch}</td>
      <td class="number" title={text.block_source}>
        {text.block}
        {kernel.block_assumed && "*"}
      </td>
      <td class="number">{kernel.registers + (kernel.agprs ?? 0)}</td>
      <td class="number">{kernel.static_shared + kernel.dynamic_shared}</td>
      <td class="number">{text.spills}</td>
    </>
  );
}

function Pager({ page, total }: { page: number; total: number }) {
  const pages = Math.ceil(total / pageLength);
  const [first, last] = [(page - 1) * pageLength + 1, Math.min(total, page * pageLength)];
  if (pages === 1 && page === 1) return null;
  return (
    <div class="pager">
      <span class="muted" role="status">
        {page > pages ? "None" : `${format.count(first)} to ${format.count(last)}`} of{" "}
        {format.count(total)}
      </span>
      <button disabled={page === 1} onClick={() => setQuery({ page: Math.min(page - 1, pages) })}>
        Previous
      </button>
      <button disabled={page >= pages} onClick={() => setQuery({ page: page + 1 })}>
        Next
      </button>
    </div>
  );
}

/** `question` has the file's id, the launch, and the target if one is named. */
export function FileKernels({ question, query }: { question: Question; query: URLSearchParams }) {
  const find = query.get("find") ?? "";
  const page = Math.max(1, parseInt(query.get("page") ?? "") || 1);
  const answer = useOccupancy<Listing>({
    ...question,
    kernel: find.trim() || undefined,
    offset: (page - 1) * pageLength,
    limit: pageLength,
  });
  useChosenKernel(question, query);
  const controls = (
    <>
      <input
        type="search"
        aria-label="Find a kernel"
        placeholder="Find a kernel"
        value={find}
        onInput={(e) => setQuery({ find: e.currentTarget.value, page: null })}
      />
      <button onClick={() => setQuery(noFile)}>Close</button>
    </>
  );
  return (
    <Card
      title={`Kernels in ${query.get("origin") ?? "the file"}`}
      note="The lowest occupancy first. Choose one to explain it."
      controls={controls}
    >
      <Fresh answer={answer}>
        {({ kernels, total_kernels, warnings, assumptions }) => (
          <div class="stack listing">
            {warnings.length > 0 && <Remarks items={remarks("warning", warnings)} />}
            <EntryTable
              label="Kernels"
              entries={kernels}
              headings={["Kernel", "On", ">Threads", ">Registers", ">Shared", ">Spills"]}
              cells={cells}
              isCurrent={(kernel) => isChosen(kernel, query)}
            />
            <p class="muted">
              Shared memory and spills are in bytes.
              {kernels.some((kernel) => kernel.block_assumed) &&
                " * The block is assumed; Threads takes the real one."}
            </p>
            <Pager page={page} total={total_kernels} />
            {assumptions.length > 0 && <Remarks items={remarks("note", assumptions)} />}
          </div>
        )}
      </Fresh>
      {answer.error?.message.includes("none of the machine code runs") && (
        <p>
          <a href={linkWith(onTarget(""))}>Judge each kernel on what it is compiled for</a>
        </p>
      )}
    </Card>
  );
}
