"""Small kernels for tests, written once for CUDA and OpenCL."""

import json

PRELUDE = """\
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define INDEX ((int)get_global_id(0))
#define BLOCK ((int)get_local_size(0))
#else
#define KERNEL __global__
#define GLOBAL
#define INDEX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define BLOCK ((int)blockDim.x)
#endif
"""
DOUBLE = "if (i < n) y[i] = 2 * x[i];"


def array(name, access, **fields):
    return {"name": name, "type": "float32", "count": "n", "access": access, **fields}


def scalar(name, value, kind="int32"):
    return {"name": name, "type": kind, "value": value}


def write_spec(folder, body=DOUBLE, source=None, **fields):
    """A kernel `k(y, x, n)` whose thread `i` runs `body`. Returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    source = source or (
        PRELUDE + "KERNEL void k(GLOBAL float* y, GLOBAL const float* x, int n) {\n"
        f"    const int i = INDEX;\n    {body}\n}}\n"
    )
    for name in ("k.cu", "k.cl"):
        (folder / name).write_text(source)
    spec = {
        "name": "k",
        "sources": {"cuda": "k.cu", "hip": "k.cu", "opencl": "k.cl"},
        "entry": "k",
        "sizes": {"n": 1024},
        "parameters": {"bx": [64, 128, 256]},
        "default": {"bx": 64},
        "block": ["bx"],
        "grid": ["ceil_div(n, bx)"],
        "arguments": [array("y", "write"), array("x", "read", fill="random"), scalar("n", "n")],
        **fields,
    }
    (folder / "kernel.json").write_text(
        json.dumps({k: v for k, v in spec.items() if v is not None})
    )
    return folder


def looping_spec(folder, steps, n=4096, **fields):
    """A kernel whose time grows with `steps`."""
    loop = f"for (int j = 0; j < {steps}; ++j) sum = sum * 0.999f + 1;"
    fields = {"sizes": {"n": n}, "parameters": {"bx": [64]}, **fields}
    return write_spec(folder, f"if (i < n) {{ float sum = x[i]; {loop} y[i] = sum; }}", **fields)


def slow_spec(folder, configs=400, **fields):
    """A kernel with many configs that need one compilation, for sweeps that must take a while."""
    return write_spec(
        folder,
        "float sum = x[i]; for (int j = 0; j < 2000; ++j) sum = sum * 0.5f + 1; y[i] = sum;",
        parameters={"spare": f"range({configs})"},
        default={"spare": 0},
        block=[64],
        grid=["n // 64"],
        constraints=["n % 64 == 0"],
        shared_bytes="spare",
        **fields,
    )


def tune(warpfit, spec, device, *options, **how):
    """The result at the first size of an exhaustive sweep."""
    sweep = warpfit.json("tune", spec, "--device", device["id"], "--exhaustive", *options, **how)
    return {**sweep["results"][0], "notes": sweep["notes"]}


def by(result, name="bx"):
    return {trial["config"][name]: trial for trial in result["trials"]}


def statuses(result, name="bx"):
    return {value: trial["status"] for value, trial in by(result, name).items()}
