// A kernel that PoCL sweeps in a moment.
const source = "kernel void fill(global int* x, int n) { int i = get_global_id(0); BODY }";

/** The body of a `PUT /v1/kernels/{name}`, with these changes to the spec and the source. */
export function tinyKernel(changes = {}, body = "if (i < n) x[i] = i;") {
  const spec = {
    name: "fill",
    sources: { opencl: "fill.cl" },
    entry: "fill",
    sizes: { n: 256 },
    parameters: { bx: [8, 16, 32] },
    default: { bx: 8 },
    block: ["bx"],
    grid: ["ceil_div(n, bx)"],
    arguments: [
      { name: "x", type: "int32", count: "n", access: "write" },
      { name: "n", type: "int32", value: "n" },
    ],
    ...changes,
  };
  return { spec, files: { "fill.cl": source.replace("BODY", body) } };
}

export function register(warpfit, upload) {
  return warpfit.call("PUT", `kernels/${upload.spec.name}`, upload);
}

/** Queues a sweep, and resolves to it once it has ended. */
export async function sweep(warpfit, order) {
  let queued = await warpfit.call("POST", "sweeps", { time_s: 60, ...order });
  while (queued.finished_at === null) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    queued = await warpfit.call("GET", `sweeps/${queued.id}`);
  }
  return queued;
}
