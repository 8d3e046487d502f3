"""No config is timed, or served, unless its output is right."""

import numpy as np
import pytest
from support.specs import DOUBLE, PRELUDE, array, by, scalar, statuses, tune, write_spec


@pytest.mark.parametrize("order", [[64, 128, 256], [128, 256, 64]])
def test_a_config_that_writes_half_is_wrong_in_either_order(warpfit, device, tmp_path, order):
    body = "if (i < (BLOCK == 128 ? n / 2 : n)) y[i] = 2 * x[i];"
    result = tune(warpfit, write_spec(tmp_path, body, parameters={"bx": order}), device)
    assert statuses(result) == {64: "ok", 128: "wrong_output", 256: "ok"}
    assert "y[512] is unwritten" in by(result)[128]["reason"]
    assert by(result)[128]["time_us"] is None


def test_small_overruns_and_writes_to_inputs_are_caught(warpfit, device, tmp_path):
    body = (
        DOUBLE + "if (i == 0 && BLOCK == 128) y[n + 2] = 1;"
        "if (i == 7 && BLOCK == 256) ((GLOBAL float*)x)[i] = -1;"
    )
    spec = write_spec(tmp_path, body, parameters={"bx": [64, 128, 256, 32]})
    result = tune(warpfit, spec, device)
    assert statuses(result) == {64: "ok", 128: "wrong_output", 256: "wrong_output", 32: "ok"}
    assert "y[1026], outside" in by(result)[128]["reason"]
    assert 'x[7], but that argument\'s access is "read"' in by(result)[256]["reason"]


def test_each_timed_run_of_an_in_place_kernel_starts_from_the_same_data(warpfit, device, tmp_path):
    # A run that found anything but ones would crash.
    source = PRELUDE + (
        "KERNEL void k(GLOBAL float* x, int n) { const int i = INDEX; if (i >= n) return;\n"
        "  if (x[i] != 1) x[(long)n << 34] = 0;\n  x[i] *= 2; }"
    )
    arguments = [array("x", "read_write", fill=1), scalar("n", "n")]
    result = tune(warpfit, write_spec(tmp_path, source=source, arguments=arguments), device)
    assert set(statuses(result).values()) == {"ok"}
    assert all(trial["samples"] >= 3 for trial in result["trials"])


def test_a_supplied_reference_outranks_the_default_config(warpfit, device, tmp_path):
    x = np.linspace(1, 2, 1024, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", 2 * x)
    body = "if (i < n) y[i] = 2 * x[i] + (BLOCK == 64 ? 0.1f : BLOCK == 128 ? 0.001f : 0);"
    arguments = [
        array("y", "write", reference={"file": "y.npy"}, tolerance={"absolute": 0.01}),
        array("x", "read", fill={"file": "x.npy"}),
        scalar("n", "n"),
    ]
    result = tune(warpfit, write_spec(tmp_path, body, arguments=arguments), device)
    assert statuses(result) == {64: "wrong_output", 128: "ok", 256: "ok"}


def test_a_winner_that_fails_at_an_awkward_size_serves_only_its_own(warpfit, device, tmp_path):
    body = (
        "float sum = 0;"
        "for (int j = 0; j < (BLOCK == 64 ? 20000 : 1); ++j) sum = sum * 0.5f + x[0];"
        "if (i < n || BLOCK == 256) y[i] = sum < 0 ? 0 : 1;"
    )
    result = tune(warpfit, write_spec(tmp_path, body, parameters={"bx": [64, 256]}), device)
    assert (result["best"]["config"], result["best"]["awkward_size"]) == ({"bx": 256}, "failed")
    assert warpfit.json("query", "k", "--size", "n=1024")["config"] == {"bx": 256}
    assert warpfit.json("query", "k", "--size", "n=1000")["config"] == {"bx": 64}


def test_structs_and_constant_memory_reach_the_kernel(warpfit, device, tmp_path):
    source = PRELUDE + (
        "typedef struct { char tag; long n; float scale; } Shape;\n"
        "#ifdef __OPENCL_VERSION__\n"
        "KERNEL void k(GLOBAL float* y, Shape shape, __constant float* weights) {\n"
        "#else\n__constant__ float weights[4];\nKERNEL void k(float* y, Shape shape) {\n#endif\n"
        "  if (INDEX < shape.n) y[INDEX] = shape.tag + shape.scale * weights[INDEX % 4]; }"
    )
    np.save(tmp_path / "y.npy", (7 + 0.5 * (np.arange(1024) % 4)).astype(np.float32))
    fields = [scalar("tag", 7, "int8"), scalar("n", "n", "int64"), scalar("scale", 0.5, "float32")]
    arguments = [
        array("y", "write", reference={"file": "y.npy"}),
        {"name": "shape", "type": "struct", "fields": fields},
        array("weights", "read", count=4, memory="constant", fill={"formula": "i"}),
    ]
    result = tune(warpfit, write_spec(tmp_path, source=source, arguments=arguments), device)
    assert set(statuses(result).values()) == {"ok"}


def test_a_define_that_does_not_compile_is_recorded_with_the_log(warpfit, device, tmp_path):
    body = f"\n#if MODE == 2\nnot_declared();\n#endif\n{DOUBLE}"
    spec = write_spec(
        tmp_path, body, parameters={"bx": [64]}, defines={"MODE": [1, 2, 3]}, default={"MODE": 1}
    )
    result = tune(warpfit, spec, device)
    assert statuses(result, "MODE") == {1: "ok", 2: "compile_failed", 3: "ok"}
    assert "not_declared" in by(result, "MODE")[2]["reason"]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"arguments": [array("y", "write"), scalar("n", "n")]}, "2 are passed, but k("),
        (
            {"arguments": [array("y", "write"), array("x", "read"), scalar("n", 1, "float32")]},
            'arguments[2] ("n"): it is one float32, but the kernel takes int',
        ),
        ({"body": "y[i] = missing;"}, "the default config (bx=64) does not compile"),
        ({"entry": "other"}, "other"),
    ],
)
def test_a_spec_that_does_not_fit_its_kernel_stores_nothing(
    warpfit, device, tmp_path, change, complaint
):
    spec = write_spec(tmp_path, **change)
    for command in (["tune", spec, "--device", device["id"]], ["register", spec]):
        message = warpfit.run(*command, status=2).stderr
        assert "kernel.json" in message and complaint in message
    assert warpfit.json("kernels") == {"kernels": []}


@pytest.mark.parametrize(
    ("size", "complaint"),
    [("m=4", '"m"'), ("n=0", "n"), ("n=1e13", "does not fit"), ("n=5..2", "n")],
)
def test_a_wrong_size_is_refused(warpfit, opencl, tmp_path, size, complaint):
    assert complaint in warpfit.run("tune", write_spec(tmp_path), "--size", size, status=2).stderr
    assert warpfit.json("kernels") == {"kernels": []}
