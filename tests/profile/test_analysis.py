"""What `profile` and `capture` make of records, which a shell command leaves here."""

import json
import random
import struct

import numpy as np
import pytest
from support.program import ROOT

DEVICE = "device 0 sm_90 132 NVIDIA H100 80GB HBM3\n"


def kernel(symbol, launches, each_us, grid, block, registers=32, shared=0):
    shape = (
        f"{launches} {launches * each_us * 1000} 0 {grid} 1 1 {block} 1 1 {registers} {shared} 0"
    )
    return f"kernel {symbol}\nshape {shape}\n"


def leaving(folder, files, then="true"):
    """The arguments for a program that leaves these records."""
    (folder / "records").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / "records" / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
    return "--", "sh", "-c", f'cp "$0"/* "$WARPFIT_RECORDS"; {then}', folder / "records"


def test_kernels_are_ranked_by_what_tuning_could_save(warpfit, tmp_path):
    records = DEVICE + "".join(
        [
            kernel("sm90_xmma_gemm_f32f32", 10, 900, 64, 128),
            kernel("_Z4finePf", 10, 300, 132 * 64, 256),
            kernel("_Z6narrowPf", 10, 100, 100_000, 8),
            kernel("_Z6hungryPf", 10, 90, 132 * 40, 256, registers=128),
            kernel("_Z6lonelyPf", 10, 50, 4, 256),
            kernel("_Z5blinkPf", 1000, 1, 1, 1),
        ]
    )
    profile = warpfit.json("profile", *leaving(tmp_path, {"1.launches": records}))
    reasons = {k["name"].split("(")[0]: k["why"] for k in profile["kernels"]}
    assert list(reasons) == ["narrow", "lonely", "hungry", "fine", "blink", "sm90_xmma_gemm_f32f32"]
    assert "75% of their warps' lanes" in reasons["narrow"]
    assert "4 blocks cannot fill 132" in reasons["lonely"]
    assert "25%, limited by registers" in reasons["hungry"]
    assert (profile["launches"], profile["gpu_time_us"]) == (1050, 15_400)
    (fine,) = profile["kernels"][3]["shapes"]
    assert (fine["occupancy"], fine["waves"]) == (1, 8)


def test_the_table_names_a_kernel_and_not_its_namespaces(warpfit, tmp_path):
    records = DEVICE + kernel("_ZN2at6native12_GLOBAL__N_14normIfEEvPT_", 10, 50, 4, 256)
    table = warpfit.run("profile", *leaving(tmp_path, {"1.launches": records})).stderr
    assert "  norm<float>: its 4 blocks" in table


def test_no_two_kernels_get_the_same_name(warpfit, tmp_path):
    chance = random.Random(3)

    def symbol():
        space, *types = (chance.choice(["a", "b", "long_name" * 6]) for _ in range(3))
        arguments = "".join(f"N{len(name) + 1}{name}s1TE" for name in types)
        return f"_ZN{len(space)}{space}4stepI{arguments}EEvP{chance.choice('fd')}"

    symbols = {symbol() for _ in range(60)}
    records = DEVICE + "".join(kernel(each, 1, 50, 4, 256) for each in symbols)
    kernels = warpfit.json("profile", *leaving(tmp_path, {"1.launches": records}))["kernels"]
    names = {each["text"]["name"] for each in kernels}
    assert len(names) == len(symbols) and all(name.startswith("step") for name in names)


def test_processes_add_up_and_the_profile_reaches_the_daemon(warpfit, daemon, tmp_path):
    one = DEVICE + kernel("k", 3, 10, 500, 64)
    files = {"1.launches": one, "2.launches": one + kernel("k", 1, 90, 900, 64)}
    for where in ([], ["--server", daemon.url]):
        profile = warpfit.json("profile", *where, *leaving(tmp_path, files))
        stored = daemon.get(f"/v1/profiles/{profile['id']}")
        assert [shape["launches"] for shape in stored["kernels"][0]["shapes"]] == [1, 6]
    assert [entry["id"] for entry in daemon.get("/v1/profiles")["profiles"]] == [2, 1]


def test_the_program_keeps_its_output_and_status(warpfit):
    done = warpfit.run("profile", "--", "sh", "-c", 'echo "$0"; exit 5', "--json", status=5)
    assert done.stdout == "--json\n" and "no CUDA kernel" in done.stderr
    warpfit.run("profile", "--", "sh", "-c", "kill -9 $$", status=137)
    assert "cannot run" in warpfit.run("profile", "--", "./absent", status=2).stderr


def test_damaged_records_are_refused_or_read(daemon):
    chance = random.Random(1)
    good = (DEVICE + kernel("k", 3, 10, 500, 64)).split(" ")
    outcomes = set()
    for _ in range(150):
        words = list(good)
        words[chance.randrange(len(words))] = chance.choice(["", "0", "-1", "x", str(2**62), "\n"])
        body = {"command": "app", "records": [" ".join(words)]}
        outcomes.add(daemon.request("POST", "/v1/profiles", body).status)
    assert outcomes == {201, 400}


BASE = 0x7F5A00000000


def capture_records(changed=True):
    files = {
        "manifest": "kernel _ZN3img5scaleIfEEvPT_i\nlaunch 4 2 1 8 8 1 256 1 1 1 0\nparameter 0\n"
        f"variable 1 gain\nmemory {BASE}\nmemory {BASE + 512}\nmemory {BASE + (1 << 21)}\n",
        "module": (ROOT / "tests/fixtures/binary/sm_90a.cubin").read_bytes(),
        "parameter-0": struct.pack("Q", BASE),
        "variable-1": struct.pack("f", 2),
    }
    for address, after in (
        (BASE, b"a"),
        (BASE + 512, b"B" if changed else b"b"),
        (BASE + (1 << 21), b"c"),
    ):
        files[f"before-{address}"], files[f"after-{address}"] = 8 * after.lower(), 8 * after
    return files


def test_a_capture_becomes_a_private_spec_with_its_memory_in_place(warpfit, daemon, tmp_path):
    folder = tmp_path / "my capture"
    warpfit.run("capture", "--kernel", "scale", "-o", folder, *leaving(tmp_path, capture_records()))
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    assert folder.stat().st_mode & 0o777 == 0o700
    spec = json.loads((folder / "kernel.json").read_text())
    assert (spec["name"], spec["sizes"]) == ("scale-capture", {"threads_x": 32, "threads_y": 16})
    parameter, variable, near, far = spec["arguments"]
    assert bytes.fromhex(parameter["bytes"]) == struct.pack("Q", BASE)
    assert (variable["name"], variable["memory"]) == ("gain", "constant")
    assert (int(near["address"], 16), near["access"], far["access"]) == (BASE, "read_write", "read")
    assert np.load(folder / near["reference"]["file"]).tobytes() == b"a" * 8 + bytes(504) + b"B" * 8
    assert warpfit.json("space", folder)["valid"] > 20
    for command in ("tune", "register"):
        assert (
            "your program's data"
            in warpfit.run(command, folder, "--server", daemon.url, status=2).stderr
        )


def test_a_source_takes_the_place_of_the_machine_code(warpfit, tmp_path):
    (tmp_path / "scale.cu").write_text("// The kernel.\n")
    options = ("--kernel", "scale", "--source", tmp_path / "scale.cu", "--type", "float32")
    warpfit.run("capture", *options, *leaving(tmp_path, capture_records()), cwd=tmp_path)
    spec = json.loads((tmp_path / "capture/kernel.json").read_text())
    assert (spec["sources"], spec["entry"]) == ({"cuda": "../scale.cu"}, "img::scale<float>")
    assert np.load(tmp_path / "capture/memory0-before.npy").dtype == np.float32
    assert warpfit.json("space", tmp_path / "capture")["valid"] > 20


def captured(warpfit, folder, symbol, allocations, variable=None):
    """The arrays of a capture with --type float32, by address or name, for a kernel that is passed
    the first two of some neighbouring allocations, each given as (before, after)."""
    files = {"module": capture_records()["module"]}
    manifest = f"kernel {symbol}\nlaunch 4 1 1 64 1 1 0 1 1 1 0\nparameter 0\nparameter 1\n"
    for index, (before, after) in enumerate(allocations):
        address = BASE + 512 * index
        files[f"parameter-{index}"] = struct.pack("Q", address)
        files[f"before-{address}"], files[f"after-{address}"] = before.tobytes(), after.tobytes()
        manifest += f"memory {address}\n"
    if variable:
        files["variable-0"], files["changed-variable-0"] = (side.tobytes() for side in variable)
        manifest += "variable 0 total\n"
    options = ("--kernel", "k", "--type", "float32", "-o", folder / "c")
    warpfit.run("capture", *options, *leaving(folder, files | {"manifest": manifest}))
    assert warpfit.json("space", folder / "c")["valid"] > 20
    arrays = json.loads((folder / "c/kernel.json").read_text())["arguments"][2:]
    return {int(a["address"], 16) - BASE if "address" in a else a["name"]: a for a in arrays}


ZEROS, REALS = np.zeros(4, np.float32), np.array([0, 1.5, -2e9, 3e-7], np.float32)


@pytest.mark.parametrize(
    ("symbol", "neighbour", "kind"),
    [
        ("k", (ZEROS, np.int32([0, 1, 2, 3])), "uint8"),
        ("k", (ZEROS, np.int32([-1, -2, -3, -4])), "uint8"),
        ("k", (ZEROS, np.int32([10**8] * 4)), "uint8"),
        ("k", (np.int32([1, 2, 3, 4]), ZEROS), "uint8"),
        ("k", (REALS, REALS), "uint8"),
        ("k", (ZEROS, REALS), "float32"),
        ("_Z1kPfPi", (ZEROS, np.int32([10**9] * 4)), "uint8"),
        ("_Z1kPfPd", (ZEROS, np.float64([0.1, 0.7])), "uint8"),
        ("_Z1kPfS_", (ZEROS, np.float32([1, 1e-42, np.nan, 0])), "float32"),
    ],
)
def test_only_outputs_of_the_given_type_get_a_tolerance(warpfit, tmp_path, symbol, neighbour, kind):
    arrays = captured(warpfit, tmp_path, symbol, [(ZEROS, REALS), neighbour])
    assert {offset: array["type"] for offset, array in arrays.items()} == {0: "float32", 512: kind}


def test_hundreds_of_small_outputs_fit_in_a_spec(warpfit, tmp_path):
    arrays = captured(warpfit, tmp_path, "k", [(ZEROS, REALS)] * 300)
    assert [array["type"] for array in arrays.values()] == ["float32"]


def test_a_variable_may_be_a_launchs_only_output(warpfit, tmp_path):
    total = captured(warpfit, tmp_path, "k", [(REALS, REALS)] * 2, (ZEROS, REALS))["total"]
    assert (total["access"], total["type"]) == ("read_write", "float32")
    assert list(np.load(tmp_path / "c" / total["reference"]["file"])) == list(REALS)


@pytest.mark.parametrize(
    ("files", "status", "complaint"),
    [
        (capture_records(changed=False), 2, "changed no memory"),
        ({"1.problem": "it uses managed memory"}, 1, "it uses managed memory"),
        ({"other": ""}, 1, 'a kernel with "scale" in its name'),
    ],
)
def test_a_failed_capture_says_why_and_leaves_nothing(warpfit, tmp_path, files, status, complaint):
    work = tmp_path / "work"
    work.mkdir()
    done = warpfit.run(
        "capture", "--kernel", "scale", *leaving(tmp_path, files), status=status, cwd=work
    )
    assert complaint in done.stderr and list(work.iterdir()) == []
