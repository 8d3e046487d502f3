// Sends a dropped binary or a pasted log to the daemon, which keeps its kernels under an id.
import { useEffect, useRef, useState } from "preact/hooks";
import { setQuery } from "../address";
import { Card } from "../components/card";
import { Field } from "../components/controls";
import { Problem } from "../components/states";
import { call } from "../daemon";
import { noFile, noNumbers } from "./inputs";

/** In Base64, this is what the daemon takes in one request. */
const maxFileMiB = 95;
/** A log that is typed or edited is sent once the typing pauses. */
const typingPauseMs = 200;

async function send(file: File, signal: AbortSignal) {
  if (file.size > maxFileMiB << 20) {
    throw new Error(`The page takes files of up to ${maxFileMiB} MiB; use \`warpfit occupancy\`.`);
  }
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
  const body = { file: { base64: url.split(",")[1] ?? "" }, origin: file.name };
  return call<{ file_id: string; names_targets: boolean }>("POST", "occupancy/files", body, signal);
}

export interface Upload {
  /** The name of the file that is on its way. */
  reading?: string;
  /** Why the last file was refused, until the address changes. */
  refusal?: Error;
  /** Changes with each file, also with one that the daemon has had before. */
  count: number;
  read: (file: File | undefined, delayMs?: number) => void;
}

/** `shownTarget` is kept for a log that does not say what it was compiled for. */
export function useUpload(shownTarget: string): Upload {
  type State = Omit<Upload, "read"> & { refusedAt?: string };
  const [state, setState] = useState<State>({ count: 0 });
  const latest = useRef<AbortController | undefined>(undefined);
  useEffect(() => () => latest.current?.abort(), []);

  async function read(file: File | undefined, delayMs = 0) {
    latest.current?.abort();
    const { signal } = (latest.current = new AbortController());
    setState(({ count }) => ({ count, reading: file?.name }));
    if (!file) {
      setQuery(noFile);
      return;
    }
    try {
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      const { file_id, names_targets } = await send(file, signal);
      if (signal.aborted) return;
      // The name stays, so that the same kernel of a rebuilt file is explained.
      const target = names_targets ? {} : { target: shownTarget };
      setQuery({ ...noNumbers, ...target, file: file_id, origin: file.name, find: "", page: "" });
      setState(({ count }) => ({ count: count + 1 }));
    } catch (error) {
      if (signal.aborted) return;
      setQuery(noFile);
      setState(({ count }) => ({ count, refusal: error as Error, refusedAt: location.hash }));
    }
  }
  return {
    ...state,
    refusal: state.refusedAt === location.hash ? state.refusal : undefined,
    read: (file, delayMs) => void read(file, delayMs),
  };
}

export function FileInput({ upload: { read, refusal } }: { upload: Upload }) {
  const [over, setOver] = useState(false);
  const log = useRef<HTMLTextAreaElement>(null);
  const problem = useRef<HTMLDivElement>(null);
  useEffect(() => problem.current?.scrollIntoView({ block: "nearest" }), [refusal]);
  function choose(file: File | undefined) {
    if (!file) return;
    if (log.current) log.current.value = "";
    read(file);
  }
  function drag(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") choose(event.dataTransfer.files[0]);
  }
  return (
    <Card title="Read kernels">
      <div
        class={over ? "stack drop over" : "stack drop"}
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
      >
        <Field label="Drop a cubin, code object, library or program">
          <input
            type="file"
            onChange={({ currentTarget: input }) => {
              choose(input.files?.[0]);
              // A browser reports no change when the file that it holds is chosen again.
              input.value = "";
            }}
          />
        </Field>
        <Field label="Paste a ptxas -v log">
          <textarea
            ref={log}
            rows={2}
            wrap="off"
            spellcheck={false}
            onInput={({ currentTarget: { value } }) =>
              read(value.trim() ? new File([value], "the log") : undefined, typingPauseMs)
            }
          />
        </Field>
      </div>
      {refusal && (
        <div ref={problem}>
          <Problem error={refusal} />
        </div>
      )}
    </Card>
  );
}
