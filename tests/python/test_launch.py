"""launch() on OpenCL, with handles from ctypes."""

import ctypes
import types
from ctypes import byref, c_size_t, c_ulong, c_void_p

import numpy as np
import pytest
from support.bindings import loads_the_library, tune_fill

pytestmark = loads_the_library

NX, NY = 100, 7


class Queue:
    """A queue of the first OpenCL device, with one buffer."""

    def __init__(self, size):
        self.cl = cl = ctypes.CDLL("libOpenCL.so.1")
        for name in ("clCreateContext", "clCreateCommandQueue", "clCreateBuffer"):
            getattr(cl, name).restype = c_void_p
        platform, device = c_void_p(), c_void_p()
        assert cl.clGetPlatformIDs(1, byref(platform), None) == 0
        assert cl.clGetDeviceIDs(platform, c_ulong(0xFFFFFFFF), 1, byref(device), None) == 0
        context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
        self.handle = c_void_p(cl.clCreateCommandQueue(context, device, c_ulong(0), None))
        self.buffer = c_void_p(cl.clCreateBuffer(context, c_ulong(1), c_size_t(size), None, None))

    def read(self, array):
        where = (c_size_t(0), c_size_t(array.nbytes), c_void_p(array.ctypes.data))
        assert self.cl.clEnqueueReadBuffer(self.handle, self.buffer, 1, *where, 0, None, None) == 0
        return array


def test_the_served_variant_runs_and_wrong_arguments_are_named(wf, warpfit, opencl, tmp_path):
    if opencl["is_gpu"]:
        pytest.skip("the test's queue is on the first platform, which need not be a GPU's")
    tune_fill(warpfit, tmp_path, opencl)
    fill = wf.Client().kernel("fill", ["ny", "nx"], device=opencl["id"])
    queue = Queue(NX * NY * 4)
    plan = fill.launch((NY, NX), queue.buffer, NX, np.int32(NY), stream=queue.handle)
    assert (plan.match, plan.config["ROWS"]) == ("nearest", 2)
    expected = np.add.outer(np.arange(NY), np.arange(NX))
    assert (queue.read(np.zeros((NY, NX), np.float32)) == expected).all()

    fill.launch({"nx": 3, "ny": 2}, queue.buffer, 3, 2, stream=queue.handle.value)
    assert queue.read(np.zeros(6, np.float32)).tolist() == [0, 1, 2, 1, 2, 3]

    on_a_gpu = types.SimpleNamespace(__cuda_array_interface__={})
    for arguments, message in [
        ((queue.buffer, NX), "takes 3 arguments"),
        ((queue.buffer, np.int64(NX), NY), r"argument 2 \(nx\) must be int32"),
        ((queue.buffer, NX, 7.0), r"argument 3 \(ny\) must be int32 .* a real"),
        ((queue.buffer, 2**31, NY), "argument 2: .* no int32"),
        ((expected, NX, NY), "argument 1: .* on the device"),
        ((on_a_gpu, NX, NY), "argument 1: the kernel runs on OpenCL"),
    ]:
        with pytest.raises(wf.InputError, match=message):
            fill.launch((NY, NX), *arguments, stream=queue.handle)
    with pytest.raises(wf.InputError, match="command queue"):
        fill.launch((NY, NX), queue.buffer, NX, NY)
    with pytest.raises(wf.NoPlan, match="ny < 100000"):
        fill.launch((100000, NX), queue.buffer, NX, NY, stream=queue.handle)
