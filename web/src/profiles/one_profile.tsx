// The kernels of one profiled program.
import { Card, Headings, Table } from "../components/card";
import { Disclosure, openRows } from "../components/disclosure";
import { Loaded } from "../components/states";
import { call, useAnswer } from "../daemon";
import * as format from "../format";

interface Shape {
  launches: number;
  grid: number[];
  block: number[];
  registers: number;
  shared_bytes: number;
  text: { time: string; occupancy: string; waves: string };
}

interface Kernel {
  name: string;
  launches: number;
  /** The one that took most time comes first. */
  shapes: Shape[];
  /** The index of the shape that `text.why` is about. */
  why_shape: number;
  text: { name: string; share: string; why: string };
}

export interface Entry {
  id: number;
  command: string;
  recorded_at: number;
}

type Profile = Entry & { launches: number; kernels: Kernel[]; text: { gpu_time: string } };

function ShapeCells({ shape, others = 0 }: { shape: Shape; others?: number }) {
  const { grid, block, registers, shared_bytes, text } = shape;
  return (
    <>
      <td>
        {format.dimensions(grid)} of {format.dimensions(block)}
        {others > 0 && <small class="line">and {format.plural(others, "other shape")}</small>}
      </td>
      <td class="number">{registers}</td>
      <td class="number">{format.bytes(shared_bytes)}</td>
      <td class="breaks">{format.words(text.occupancy) || format.absent}</td>
      <td class="number">{text.waves || format.absent}</td>
    </>
  );
}

function Details({ kernel: { name, shapes } }: { kernel: Kernel }) {
  return (
    <>
      <tr class="opened">
        <td colSpan={10}>
          <div class="trial-details">
            <pre tabIndex={0}>{name}</pre>
          </div>
        </td>
      </tr>
      {shapes.map((shape, i) => (
        <tr key={i} class="opened">
          <td colSpan={2} />
          <td class="number">{format.typeset(shape.text.time)}</td>
          <td class="number">{format.count(shape.launches)}</td>
          <ShapeCells shape={shape} />
          <td />
        </tr>
      ))}
    </>
  );
}

function KernelRows(props: { kernel: Kernel; row: number; query: URLSearchParams }) {
  const { kernel, row, query } = props;
  const { text, shapes } = kernel;
  const shape = shapes[kernel.why_shape];
  if (!shape) return null;
  return (
    <>
      <tr>
        <td class="gutter">
          <Disclosure row={row} query={query} label={`Full name and shapes of ${text.name}`} />
        </td>
        <th scope="row" class="name">
          {text.name}
        </th>
        <td class="number">{text.share}</td>
        <td class="number">{format.count(kernel.launches)}</td>
        <ShapeCells shape={shape} others={shapes.length - 1} />
        <td class="name">{text.why}</td>
      </tr>
      {openRows(query).includes(row) && <Details kernel={kernel} />}
    </>
  );
}

export function OneProfile({ id, query }: { id: string; query: URLSearchParams }) {
  const path = `profiles/${encodeURIComponent(id)}`;
  // A stored profile never changes.
  const answer = useAnswer((signal) => call<Profile>("GET", path, undefined, signal), [path]);
  const numbers = [">GPU time", ">Launches", "Grid of blocks", ">Registers", ">Shared"];
  return (
    <Loaded answer={answer}>
      {({ command, launches, kernels, text }) => (
        <Card
          title={command}
          note={`${format.count(launches)} launches took ${format.typeset(text.gpu_time)} on the GPU. The kernel most worth tuning comes first, with the shape that has most to gain. Open a row for the others.`}
        >
          <Table label="Kernels">
            <Headings names={["", "Kernel", ...numbers, "Occupancy", ">Waves", "Why"]} />
            <tbody>
              {kernels.map((kernel, i) => (
                <KernelRows key={i} kernel={kernel} row={i + 1} query={query} />
              ))}
            </tbody>
          </Table>
        </Card>
      )}
    </Loaded>
  );
}
