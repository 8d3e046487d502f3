import csv
import gzip
import io
import json

import pytest
from support.program import reference_data
from support.specs import array, scalar, tune, write_spec
from support.stores import sql

ODD_TEXT = '=HYPERLINK("a,b")'


def cache(times, size=(64, 8), **header):
    """A Kernel Tuner cache with a time in ms, or an error, for each value of `bx`."""
    rows = {f"{bx},{ODD_TEXT}": {"bx": bx, "T": ODD_TEXT, "time": t} for bx, t in times.items()}
    return {
        "device_name": "NVIDIA Card",
        "kernel_name": "add",
        "problem_size": size,
        "tune_params_keys": ["bx", "T"],
        "tune_params": {"bx": list(times), "T": [ODD_TEXT]},
        **header,
        "cache": rows,
    }


@pytest.fixture
def put(warpfit, tmp_path):
    def put(content, *options, status=0):
        file = tmp_path / "my results.json"
        text = json.dumps(content) if isinstance(content, dict) else content
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        done = warpfit.run("import", "--json", file, *options, status=status)
        return json.loads(done.stdout)["imported"] if status == 0 else done.stderr

    return put


def exported(warpfit, kernel, form, *options):
    return warpfit.run("export", kernel, "--format", form, *options).stdout


def rows(warpfit, kernel, *options):
    return list(csv.DictReader(io.StringIO(exported(warpfit, kernel, "csv", *options))))


def outcomes(warpfit, kernel):
    return [(row["bx"], row["status"], row["time_us"]) for row in rows(warpfit, kernel)]


def test_imported_results_are_labelled_and_text_stays_text_in_csv(warpfit, put):
    put(cache({-1: 2.0, 64: "@SUM(A1)\nmore"}))
    good, bad = rows(warpfit, "add")
    assert good["timer"] == "imported" and good["size"] == "size_x=64,size_y=8"
    assert (good["bx"], good["T"], good["time_us"]) == ("-1", "'" + ODD_TEXT, "2000")
    assert (bad["status"], bad["time_us"], bad["reason"]) == ("crashed", "", "'@SUM(A1)\nmore")


@pytest.mark.parametrize("form", ["t4", "kernel-tuner", "wisdom"])
def test_an_export_imports_as_the_same_results(warpfit, put, form):
    [first] = put(cache({16: 0.25, 32: "CompilationFailedConfig", 64: "InvalidConfig", 96: 2.0}))
    [again] = put(exported(warpfit, "add", form), "--kernel", "copy")
    assert (again["device"], again["size"]) == (first["device"], first["size"])
    kept = [row for row in outcomes(warpfit, "add") if form != "wisdom" or row[1] == "ok"]
    assert outcomes(warpfit, "copy") == kept and len(kept) == (2 if form == "wisdom" else 4)


def test_importing_again_adds_only_what_is_new_or_faster(warpfit, put):
    assert put(cache({16: 2.0, 32: 2.0}))[0]["stored"] == 2
    assert put(cache({16: 2.0, 32: 2.0}))[0]["stored"] == 0
    assert put(cache({16: 3.0, 32: 1.0, 64: 4.0}))[0]["stored"] == 2
    assert [row[2] for row in outcomes(warpfit, "add")] == ["2000", "1000", "4000"]


def test_an_interrupted_gzipped_cache_gives_its_complete_rows(put):
    [result] = put(gzip.compress(json.dumps(cache({16: 1.0, 32: 2.0}))[:-9].encode()))
    assert (result["trials"], result["interrupted"]) == (1, True)


def test_a_bad_row_after_several_batches_stores_nothing(warpfit, put):
    times = dict.fromkeys(range(21_000), 1.0) | {-1: -5.0}
    assert "impossible time" in put(cache(times), status=2)
    assert sql(warpfit, "SELECT 1 FROM trials UNION SELECT 1 FROM series") == []
    assert warpfit.json("kernels")["kernels"] == []


def test_a_file_from_a_pipe_imports_and_shows_only_a_measured_interval(warpfit):
    content = cache({16: 0.775, 32: 1.0})
    content["cache"][f"16,{ODD_TEXT}"]["times"] = [0.771, 0.822]
    warpfit.run("import", "/dev/stdin", input=json.dumps(content))
    intervals = [(row["low_us"], row["high_us"]) for row in rows(warpfit, "add")]
    assert intervals == [("771", "822"), ("", "")]


def test_results_whose_output_was_not_compared_are_exported_as_such(warpfit, opencl, tmp_path):
    arguments = [array("y", "write", compare="none"), array("x", "read"), scalar("n", "n")]
    tune(warpfit, write_spec(tmp_path, arguments=arguments, parameters={"bx": [64]}), opencl)
    done = warpfit.run("export", "k")
    assert "compares no output" in done.stderr
    assert [result["correctness"] for result in json.loads(done.stdout)["results"]] == [0]
    assert "compares no output" in warpfit.run("export", "k", "--format", "wisdom", status=2).stderr


def test_a_format_for_one_size_asks_which(warpfit, put, tmp_path):
    put(cache({16: 1.0}))
    put(cache({16: 5.0}, size=(128, 8)))
    assert "--size size_x=128,size_y=8" in warpfit.run("export", "add", status=2).stderr
    file = tmp_path / "new folder" / "one.json"
    warpfit.run("export", "add", "--size", "size_x=128", "-o", file)
    assert json.loads(file.read_text())["results"][0]["measurements"][0]["value"] == 5
    assert len(exported(warpfit, "add", "wisdom").splitlines()) == 3


def test_a_bad_file_or_option_is_named_and_stores_nothing(warpfit, put):
    put(cache({16: 1.0}))
    wisdom = exported(warpfit, "add", "wisdom").replace("add", "other") + '{"config": [1]}\n'
    assert "my results.json: line 3" in put(wisdom, status=2)
    assert "holds no results" in put(cache({}, kernel_name="other"), status=2)
    assert "--kernel" in put(cache({16: 1.0}), "--kernel", "a'; drop", status=2)
    assert "other" in warpfit.run("export", "other", status=2).stderr
    assert 'did you mean "add"' in warpfit.run("export", "ad", status=2).stderr
    assert "csv" in warpfit.run("export", "add", "--format", "cvs", status=2).stderr


def test_exported_t4_passes_its_schemas(warpfit, put):
    jsonschema = pytest.importorskip("jsonschema")
    put(cache({16: 1.0, 32: "CompilationFailedConfig", 48: "InvalidConfig", 64: "Other"}))
    document = json.loads(exported(warpfit, "add", "t4"))
    kinds = [result["invalidity"] for result in document["results"]]
    assert kinds == ["correct", "compile", "constraints", "runtime"]
    for part in ("results", "metadata"):
        schema = reference_data(f"formats/schemas/T4-{part}-schema.json")
        jsonschema.validate(document, json.loads(schema.read_text()))


@pytest.mark.parametrize(
    ("file", "trials", "best_us"),
    [
        ("kernel_tuner_cache/convolution_A6000_original.json.gz", 2442, 774.653),
        ("kernel_tuner_cache/test_cache_file.json", 15, 31.75771),
        ("t4/convolution_A6000_original_T4.json.gz", 2442, 774.653),
        ("t4/ktt_SimulationInput_converted.json", 4, 53.792),
        ("wisdom/example_kernel.wisdom", 5, 500),
        ("wisdom/vector_add.wisdom", 12, 30359.97),
    ],
)
def test_other_tools_own_files_import(warpfit, file, trials, best_us):
    imported = warpfit.json("import", reference_data(f"formats/{file}"))["imported"]
    assert sum(each["trials"] for each in imported) == trials
    times = [float(row["time_us"] or "inf") for row in rows(warpfit, imported[0]["kernel"])]
    assert min(times) == pytest.approx(best_us, rel=1e-5)
