"""The package with CuPy, PyTorch and Numba on a GPU."""

import numpy as np
import pytest
from support.bindings import loads_the_library

pytestmark = [pytest.mark.gpu, loads_the_library]

SCALE = """
extern "C" __global__ void scale(float* y, const float* x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i];
}
"""
HUNGRY = """
extern "C" __global__ void hungry(float* y) {
    __shared__ float tile[TILE];
    float live[LIVE];
    for (int k = 0; k < LIVE; ++k) live[k] = y[k * 64 + threadIdx.x];
    tile[threadIdx.x % TILE] = live[0];
    __syncthreads();
    for (int k = 0; k < LIVE; ++k)
        y[k * 64 + threadIdx.x + 1] = live[LIVE - 1 - k] * tile[k % TILE];
}
"""
N = 1_000_003


def test_cupy_kernels_get_the_drivers_own_answers(wf, cuda):
    cupy = pytest.importorskip("cupy")
    driver = cupy.cuda.driver
    seen = set()
    for live, tile in ((1, 1), (30, 1), (60, 64), (100, 64), (8, 11000)):
        kernel = cupy.RawKernel(HUNGRY, "hungry", options=(f"-DLIVE={live}", f"-DTILE={tile}"))
        function = kernel.kernel.ptr
        expected = driver.occupancyMaxPotentialBlockSize(function, 0, 0)
        assert wf.launch_configuration(kernel) == tuple(expected)
        seen.add(tuple(expected))
        for block in (32, 96, 256, 1024):
            blocks = driver.occupancyMaxActiveBlocksPerMultiprocessor(function, block, 2000)
            assert wf.occupancy(kernel, block, shared_bytes=2000).blocks_per_sm == blocks
    assert len(seen) > 1


def test_a_tuned_plan_launches_a_cupy_kernel(wf, cuda, daemon):
    cupy = pytest.importorskip("cupy")
    x = np.linspace(0, 1, N, dtype=np.float32)
    scalars = (np.float32(3), np.int32(N))
    results, summary = wf.tune_kernel(
        "scale",
        SCALE,
        N,
        [np.zeros_like(x), x, *scalars],
        {"block_size_x": [32, 256, 1024, 2048]},
        answer=[3 * x, None, None, None],
    )
    assert [row["block_size_x"] for row in results if row["status"] == "unlaunchable"] == [2048]

    y = cupy.zeros(N, cupy.float32)
    client = wf.Client(daemon.url)
    scale = client.kernel("scale")
    assert client.wait_ready(60)
    plan = scale.plan()
    assert plan.block[0] == summary["best_config"]["block_size_x"] != 32
    cupy.RawKernel(SCALE, "scale")(plan.grid, plan.block, (y, cupy.asarray(x), *scalars))
    np.testing.assert_allclose(y.get(), 3 * x)


def test_a_numba_kernel_launches_as_configured(wf, cuda):
    numba_cuda = pytest.importorskip("numba.cuda")

    @numba_cuda.jit
    def increment(values):
        i = numba_cuda.grid(1)
        if i < values.size:
            values[i] += 1

    values = numba_cuda.to_device(np.zeros(N, np.float32))
    with pytest.raises(wf.InputError, match="specialize"):
        wf.launch_configuration(increment)
    blocks, threads = wf.launch_configuration(increment.specialize(values), size=N)
    increment[blocks, threads](values)
    assert (values.copy_to_host() == 1).all()
    assert wf.occupancy(increment, threads).occupancy == 1


def tuned_scale(wf, y, x):
    wf.tune_kernel(
        "scale",
        SCALE,
        N,
        [y, x, np.float32(3), np.int32(N)],
        {"block_size_x": [128, 256]},
        answer=[3 * x, None, None, None],
    )
    return wf.Client().kernel("scale")


def test_cupy_arrays_are_launched_on_cupys_current_stream(wf, cuda):
    cupy = pytest.importorskip("cupy")
    x = cupy.linspace(0, 1, N, dtype=cupy.float32)
    y = cupy.zeros_like(x)
    scale = tuned_scale(wf, y, x)
    assert scale.launch((), y, x, 2.0, N).match == "exact"
    assert (y == 2 * x).all()

    # A graph holds only what is launched on the stream that it captures.
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        stream.begin_capture()
        scale.launch((), y, x, 5.0, N)
        graph = stream.end_capture()
    cupy.cuda.runtime.deviceSynchronize()
    assert (y == 2 * x).all()
    graph.launch(stream)
    scale.launch((), x, y, 1.0, N, stream=stream)
    stream.synchronize()
    assert x[-1] == y[-1] == 5
    with pytest.raises(wf.InputError, match="argument 2: the array is not contiguous"):
        scale.launch((), y, x[::2], 2.0, N)


def test_tensors_are_launched_on_pytorchs_current_stream(wf, cuda):
    torch = pytest.importorskip("torch")
    x = torch.linspace(0, 1, N, device="cuda", requires_grad=True)
    y = torch.zeros_like(x)
    scale = tuned_scale(wf, y, x)
    scale.launch((), y, x, 2.0, N, stream=torch.cuda.current_stream())
    assert torch.equal(y, 2 * x)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scale.launch((), y, x, 5.0, N)
    assert torch.equal(y, 2 * x)
    graph.replay()
    assert torch.equal(y, 5 * x)
    with pytest.raises(wf.InputError, match="argument 2: the tensor is on cpu"):
        scale.launch((), y, x.cpu(), 2.0, N)


def test_run_kernel_answers_in_the_library_of_each_argument(kt, cuda):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    arguments = [torch.zeros(8, device="cuda"), cupy.ones(8, "f4"), np.float32(3), np.int32(8)]
    y, x, *_ = kt.run_kernel("scale", SCALE, 8, arguments, {"block_size_x": 32})
    assert torch.equal(y, torch.full((8,), 3.0)) and isinstance(x, cupy.ndarray) and x.sum() == 8


def test_observers_read_power_energy_and_registers(kt, cuda):
    x = np.ones(N, np.float32)
    readings = ["nvml_power", "nvml_energy", "temperature", "core_freq"]
    observers = [kt.observers.nvml.NVMLObserver(readings), kt.observers.register.RegisterObserver()]
    arguments = [x, x, np.float32(3), np.int32(N)]
    [row], _ = kt.tune_kernel(
        "scale", SCALE, N, arguments, {"block_size_x": [256]}, observers=observers
    )
    assert 5 < row["nvml_power"] < 2000 and 0 < row["temperature"] < 120 < row["core_freq"]
    assert row["nvml_energy"] == pytest.approx(row["nvml_power"] * row["time"] / 1000)
    assert 4 <= row["num_regs"] <= 32
