"""warpfit.kernel_tuner, as a script for Kernel Tuner uses it."""

import importlib
import json
import statistics

import numpy as np
import pytest

# `tile` is right at 1 and 2, wrong at 3, and does not compile at 4.
ADD = """
#if tile == 4
#error four is too many
#endif
__kernel void add(__global float* c, __global const float* a, int n) {
    for (int k = 0; k < (tile == 3 ? 2 : tile); ++k) {
        int i = get_global_id(0) * tile + k;
        if (i < n) c[i] = a[i] + 1;
    }
}
"""
N = 1000
A = np.arange(N, dtype=np.float32)
ANSWER = [A + 1, None, None]


def tune(kt, tune_params, **options):
    arguments = [np.zeros_like(A), A, np.int32(N)]
    options = {"grid_div_x": ["block_size_x", "tile"], **options}
    return kt.tune_kernel("add", ADD, N, arguments, tune_params, **options)


def configs(results):
    return [(row["block_size_x"], row["tile"]) for row in results]


def test_rows_come_in_order_with_times_metrics_and_failures(kt, opencl, warpfit, capsys, tmp_path):
    tune_params = {"block_size_x": [16, 32, 2**20], "tile": [1, 4]}
    metrics = {"width": "block_size_x * tile", "GB/s": lambda p: 1 / p["width"]}
    results, env = tune(
        kt,
        tune_params,
        answer=ANSWER,
        iterations=3,
        metrics=metrics,
        objective="GB/s",
        verbose=True,
    )
    assert configs(results) == [(16, 1), (16, 4), (32, 1), (32, 4)]
    good, failed = results[:2]
    assert len(good["times"]) == 3 and good["time"] == statistics.fmean(good["times"]) > 0
    assert (good["width"], good["checked"], env["device_name"]) == (16, True, opencl["name"])
    assert isinstance(failed["__error__"], kt.util.CompilationFailedConfig) and "time" not in failed
    assert env["best_config"] is good is kt.util.get_best_config(results, "width")
    printed = capsys.readouterr().out
    assert "block_size_x=32, tile=1, time=" in printed and "four is too many" in printed
    assert json.loads(json.dumps([results, env]))[0] == results

    kt.file_utils.store_output_file(tmp_path / "t4", results, tune_params)
    [imported] = warpfit.json("import", tmp_path / "t4.json")["imported"]
    assert imported["trials"] == 4


def test_a_wrong_config_ends_the_tuning(kt, opencl):
    with pytest.raises(RuntimeError, match="verification failed for: block_size_x=16, tile=3"):
        tune(kt, {"block_size_x": [16], "tile": [1, 3]}, answer=ANSWER)


def test_without_an_answer_nothing_is_checked_or_served(kt, opencl, warpfit, capsys):
    results, env = tune(kt, {"block_size_x": [16], "tile": [3, 1]})
    assert [row["checked"] for row in results] == [False, False] and not env["checked"]
    assert "No answer was given" in capsys.readouterr().out
    query = ("query", "add", "--device", opencl["id"])
    assert warpfit.json(*query)["match"] == "default"
    warpfit.run("pin", "add", "--config", "block_size_x=16,tile=1", "--device", opencl["id"])
    assert warpfit.json(*query)["config"]["tile"] == 1
    assert "No output is compared" in warpfit.run("report", "add").stdout


def test_verify_sees_the_output_of_each_config(kt, opencl):
    seen = []

    def verify(expected, found, atol=None):
        seen.append((found[0].sum() == expected[0], found[1:], atol))
        return seen[-1][0]

    with pytest.raises(RuntimeError, match="tile=3"):
        answer = [(A + 1).sum(), None, None]
        tune(kt, {"block_size_x": [16], "tile": [1, 3]}, answer=answer, verify=verify, atol=0.5)
    assert seen == [(True, [None, None], 0.5), (False, [None, None], 0.5)]

    with pytest.raises(ZeroDivisionError):
        tune(kt, {"block_size_x": [16], "tile": [1]}, verify=lambda expected, found: 1 / 0)


def test_a_cache_is_resumed_after_a_kill_and_replayed(kt, opencl, tmp_path):
    file = tmp_path / "my cache.json"
    tune_params = {"block_size_x": [16, 32], "tile": [1, 4], "flag": [True]}
    options = {"cache": tmp_path / "my cache", "answer": ANSWER}
    first, _ = tune(kt, tune_params, strategy_options={"max_fevals": 3}, **options)
    assert sorted(json.loads(file.read_text())["cache"]) == ["16,1,True", "16,4,True", "32,1,True"]

    file.write_text(
        "\ufeff" + file.read_text()[:-3].replace("\n", "\r\n") + ',\r\n"32,4,True": {"b'
    )
    second, _ = tune(kt, tune_params, **options)
    assert configs(second) == [(16, 1), (16, 4), (32, 1), (32, 4)]
    assert [row["times"] for row in second[::2]] == [row["times"] for row in first[::2]]
    assert isinstance(second[1]["__error__"], kt.util.CompilationFailedConfig)

    replayed, env = tune(
        kt, tune_params, simulation_mode=True, metrics={"x": "2 * time"}, **options
    )
    assert [row.get("x") for row in replayed[::2]] == [2 * row["time"] for row in second[::2]]
    assert env["device_name"] == opencl["name"]

    kept = file.read_text()
    with pytest.raises(ValueError, match="tune_params_keys"):
        tune(kt, {"tile": [1], "block_size_x": [16]}, **options)
    file.write_text(kept := kept.replace(opencl["name"], "another"))
    with pytest.raises(ValueError, match="device_name is 'another'"):
        tune(kt, tune_params, **options)
    assert file.read_text() == kept


def test_searches_keep_to_functions_and_budgets_in_a_vast_space(kt, opencl, tmp_path):
    tune_params = {"block_size_x": [16], "tile": [1]} | {name: range(100) for name in "uvwxyz"}
    options = {"restrictions": lambda p: p["u"] == 99 - p["v"], "quiet": True, "seed": 1}

    def points(strategy, count, **more):
        budget = {"max_fevals": count}
        results, _ = tune(
            kt, tune_params, strategy=strategy, strategy_options=budget, **options | more
        )
        found = [tuple(row[name] for name in "uvwxyz") for row in results]
        assert len(set(found)) == len(found) == count and all(u + v == 99 for u, v, *_ in found)
        return found

    assert points("brute_force", 2) == [(0, 99, 0, 0, 0, 0), (0, 99, 0, 0, 0, 1)]
    sampled = points("random_sample", 4, cache=tmp_path / "cache")
    with pytest.warns(UserWarning, match="its own guided search"):
        searched = points(kt.strategies.pso, 7, cache=tmp_path / "cache", quiet=False)
    assert searched[:4] == sampled


def test_the_guided_search_follows_the_objective(kt, opencl):
    _, env = tune(
        kt,
        {"block_size_x": [16], "tile": [1], "u": range(40), "v": range(40)},
        metrics={"score": "-(u - 31) ** 2 - (v - 8) ** 2"},
        objective="score",
        objective_higher_is_better=True,
        strategy="bayes_opt",
        strategy_options={"max_fevals": 50},
        iterations=1,
        seed=1,
        quiet=True,
    )
    # Of 50 configs drawn at random, one would be this near in one run of seven.
    assert env["best_config"]["score"] >= -1


def test_sources_sizes_and_macros_may_be_functions(kt, opencl):
    def generate(config):
        return f"""__kernel void mark(__global int* out) {{
            #pragma unroll loop_unroll_factor
            for (int k = 0; k < 2; ++k) out[k] = {config["value"]} * SCALE + get_num_groups(0);
        }}"""

    found = []
    kt.tune_kernel(
        "mark",
        generate,
        lambda p: 8 * p["value"],
        [np.zeros(2, np.int32)],
        {"block_size_x": [4], "value": [1, 3]},
        grid_div_x=lambda p: p["block_size_x"] * 1.25,
        defines={"SCALE": lambda p: 25 * p["block_size_x"], "loop_unroll_factor": "0"},
        verify=lambda _, outputs: found.append(outputs[0][1]) is None,
    )
    assert found == [102, 305]


def test_run_kernel_returns_arrays_of_structs_in_their_shapes(kt, opencl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers" / "item.h").write_text("typedef struct { char tag; float x; } Item;\n")
    source = """#include "item.h"
    __kernel void move(__global Item* items, Item by, __global float* facts, float most) {
        int i = get_global_id(0);
        items[i].x = fmin(items[i].x + by.x * i, most);
        facts[i] = grid_size_x * 10 + block_size_y;
    }"""
    item = np.dtype([("tag", "i1"), ("x", "f4")], align=True)
    items = np.array([[(7, 1)] * 3] * 2, item, order="F")
    arguments = [items, np.array((0, 0.5), item)[()], np.zeros(6, np.float32), np.float32("inf")]
    call = ("move", source, 6, arguments)
    options = {"compiler_options": ["-I", "my headers"], "quiet": True}
    moved, by, facts, _ = kt.run_kernel(*call, {"block_size_x": 2}, **options)
    assert moved["x"].tolist() == [[1, 2, 3], [1.5, 2.5, 3.5]] and (moved["tag"] == 7).all()
    assert by is arguments[1] and (facts == 31).all() and (items["x"] == 1).all()

    moved["x"] += np.float32(5e-7)
    kt.tune_kernel(*call, {"block_size_x": [2]}, answer=[moved, None, None, None], **options)
    with pytest.raises(RuntimeError, match="verification failed"):
        kt.tune_kernel(*call, {"block_size_x": [2]}, answer=[items, None, None, None], **options)


def test_an_array_may_be_empty(kt, opencl):
    nothing = np.zeros(0, np.float32)
    call = ("add", ADD, 1, [nothing, nothing, np.int32(0)])
    found, _, _ = kt.run_kernel(*call, {"block_size_x": 16, "tile": 1})
    assert found.shape == (0,)
    results, _ = kt.tune_kernel(
        *call, {"block_size_x": [16], "tile": [1]}, answer=[nothing, None, None]
    )
    assert results[0]["checked"]


def test_a_block_that_cannot_launch_does_not_end_the_tuning(kt, opencl, capsys):
    source = """__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
    void only(__global int* out) { out[get_global_id(0)] = 1; }"""
    call = ("only", source, 256, [np.zeros(256, np.int32)])
    results, env = kt.tune_kernel(*call, {"block_size_x": [256, 64]})
    assert "__error__" in results[0] and env["best_config"]["block_size_x"] == 64
    kt.tune_kernel(*call, {"block_size_x": [256, 64]}, strategy_options={"max_fevals": 1})
    assert "Every config failed, such as block_size_x=256" in capsys.readouterr().out
    with pytest.raises(RuntimeError, match="cannot launch"):
        kt.run_kernel(*call, {"block_size_x": 256})


def test_an_export_has_the_scripts_names_order_and_booleans(kt, opencl, warpfit, tmp_path):
    tune_params = {"tile": [1], "flag": [True, False], "weight": [1.0], "block_size_x": [16]}
    results, _ = tune(kt, tune_params, answer=ANSWER)
    file = tmp_path / "exported.json"
    warpfit.run("export", "add", "--format", "kernel-tuner", "-o", file)
    exported = json.loads(file.read_text())
    assert sorted(exported["cache"]) == ["1,False,1.0,16", "1,True,1.0,16"]
    assert exported["cache"]["1,True,1.0,16"]["flag"] is exported["tune_params"]["flag"][0] is True
    replayed, _ = tune(kt, tune_params, cache=file, simulation_mode=True)
    assert [row["flag"] for row in replayed] == [row["flag"] for row in results]


class PMTObserver:
    pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observers": [PMTObserver()]}, "lacks PMTObserver: NVMLObserver"),
        ({"texmem_args": {"image": A}}, "texmem_args: .* pass the array"),
        ({"lang": "C"}, "Host code is not tuned"),
        ({"platform": 1}, "warpfit devices"),
        ({"objective": ["time", "energy"]}, "combine them"),
        ({"strategy": "best"}, "must be one of"),
        ({"strategy": object()}, "a strategy of your own"),
        ({"strategy_options": {"max_fevals": 0}}, "max_fevals is 0"),
        ({"simulation_mode": True}, "needs a cache"),
        ({"defines": {"a b": 1}}, "not a valid name"),
        ({"restrictions": "tile in {nothing}"}, "nothing"),
        ({"grid_div_x": lambda p: sum(p.values())}, "write it as a string"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(kt, options, message):
    with pytest.raises(ValueError, match=message):
        tune(kt, {"block_size_x": range(1, 100), "tile": range(100)}, **options)


def test_a_missing_module_names_its_alternative(kt):
    with pytest.raises(ImportError, match="warpfit tune --counters"):
        importlib.import_module("warpfit.kernel_tuner.observers.ncu")
    with pytest.raises(ImportError, match="takes a T1 spec"):
        _ = kt.tune_kernel_T1
