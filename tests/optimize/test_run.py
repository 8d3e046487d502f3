"""`run`, against the stand-in driver. There `scale` takes 400 us, and its variant 100 us."""

import json
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from support.daemon import Daemon
from support.program import BUILD, ROOT, Warpfit
from support.stand_in import CODE, PROGRAM, optimize, use_stand_in
from support.stores import sql, store_file

FIXTURES = ROOT / "tests/fixtures"


@pytest.fixture(scope="module")
def optimized(tmp_path_factory):
    """A store with a winner, and the winner's JSON."""
    warpfit = Warpfit(tmp_path_factory.mktemp("optimized") / "home")
    use_stand_in(warpfit)
    return store_file(warpfit), optimize(warpfit, launches="2 3 n 16384 2 n 512 2")


@pytest.fixture(autouse=True)
def name(warpfit, optimized):
    """Gives each test a copy of the store, and the name that `scale` has in it."""
    use_stand_in(warpfit)
    store, winner = optimized
    shutil.copytree(store.parent, store_file(warpfit).parent)
    return winner["stored_as"]


@dataclass
class Outcome:
    lines: list
    time_us: int
    report: str


def run(warpfit, steps, *options, quirk="", command=PROGRAM):
    warpfit.env["STAND_IN_QUIRK"] = quirk
    done = warpfit.run("run", "--report", *options, "--", *command, input=steps)
    # Without a report, the stubs themselves repeat the launches that they have seen.
    assert warpfit.run("run", *options, "--", *command, input=steps).stdout == done.stdout
    *lines, time = done.stdout.splitlines()
    return Outcome(lines, round(float(time.split()[1])), done.stderr)


def change_winner(warpfit, change):
    """Gives the winner guards or ranges that the stand-in's timings would never make it need."""
    ((content,),) = sql(warpfit, "SELECT content FROM substitutes WHERE confirmed")
    heading, description, cubin = content.split(b"\n", 2)
    description = json.loads(description)
    change(description)
    content = b"\n".join([heading, json.dumps(description).encode(), cubin])
    sql(warpfit, "UPDATE substitutes SET content = ? WHERE confirmed", content)


@pytest.mark.parametrize("way", ["", "extended", "exported", "library"])
def test_each_way_of_launching_gets_the_variant(warpfit, way):
    outcome = run(warpfit, f"{way} 2 5 thread")
    assert (outcome.lines, outcome.time_us) == (["result 13"], 300)
    assert "scale: 3 of 3 launches replaced" in outcome.report
    assert "brief: 0 of 1 launches replaced\nwarpfit:   1 not: it has no variant" in outcome.report


def test_input_output_and_status_are_the_program_s(warpfit):
    script = 'read -r line; echo "$line"; echo "$1" >&2; exit 7'
    done = warpfit.run("run", "--", "sh", "-c", script, "sh", "a b", input="in\n", status=7)
    assert (done.stdout, done.stderr) == ("in\n", "a b\n")


def test_a_library_with_much_thread_local_storage_still_loads(warpfit):
    library = BUILD / "lib/libstatic_tls.so"
    assert warpfit.run("run", "--", "env", f"LD_PRELOAD={library}", "true").stderr == ""


def test_only_grids_that_were_found_no_slower_are_replaced(warpfit):
    assert run(warpfit, "n 16384 2").time_us == 100
    assert run(warpfit, "n 512 2").time_us == 10
    unseen = run(warpfit, "n 65536 2")
    assert unseen.time_us == 400 and "none for which the variant was tuned" in unseen.report


@pytest.mark.parametrize("way", ["", "extended", "library"])
def test_refused_launches_do_not_keep_others_from_the_variant(warpfit, way):
    outcome = run(warpfit, f"{way} n 65536 2 2 n 32768 2 n 16384 2 n 65536 2")
    assert (outcome.lines, outcome.time_us) == (["result 11"], 3 * 400 + 2 * 100)


def test_a_range_is_refused_whole_if_the_variant_cannot_serve_all_of_it(warpfit):
    change_winner(warpfit, lambda winner: winner["launches"][0].update(largest_grid=[2048, 1, 1]))
    assert run(warpfit, "n 40000 2 n 65536 2").time_us == 200
    change_winner(warpfit, lambda winner: winner["rule"]["variant"].update(fixed_grid_x=1024))
    outcome = run(warpfit, "2 n 40000 2")
    assert outcome.time_us == 800 and "2 not: the variant was made for another" in outcome.report


def test_a_fixed_scalar_must_be_equal(warpfit):
    change_winner(
        warpfit, lambda winner: winner["rule"]["variant"].update({"scalar_2_0_4": 0x40000000})
    )
    outcome = run(warpfit, "2 3 2")
    assert (outcome.lines, outcome.time_us) == (["result 8"], 600)


def require_apart_pointers(warpfit):
    pointers = [
        {"slot": {"parameter": index, "offset": 0, "bytes": 8}, "variable": None}
        | {"may_be_number": False}
        for index in (0, 1)
    ]
    change_winner(warpfit, lambda winner: winner["rule"].update(pointers=pointers, apart=[[0, 1]]))


def test_pointers_must_be_apart(warpfit):
    require_apart_pointers(warpfit)
    outcome = run(warpfit, "2 2 alias 2 2")
    assert outcome.time_us == 1000 and "scale: 2 of 4" in outcome.report


@pytest.mark.parametrize(
    ("steps", "quirk", "reason"),
    [
        ("2 2", "unloadable", "the variant did not load"),
        ("2 2", "unlaunchable", "the driver refused the variant"),
        ("2 2", "another_gpu", "only on other kinds of GPU"),
        ("cooperative 2 2", "", "cooperative"),
    ],
)
def test_in_doubt_the_original_goes_through(warpfit, steps, quirk, reason):
    outcome = run(warpfit, steps, quirk=quirk)
    assert (outcome.lines, outcome.time_us) == (["result 5"], 800)
    assert reason in outcome.report


@pytest.mark.parametrize("way", ["", "library"])
def test_an_invalid_launch_gets_its_own_error(warpfit, way):
    outcome = run(warpfit, f"{way} shared 100000 2 allow 2")
    assert outcome.lines == ["error 1", "result 3"]


def test_the_variant_follows_each_change_of_an_attribute(warpfit):
    change_winner(warpfit, lambda winner: winner["launches"][0].update(shared_bytes=60000))
    outcome = run(warpfit, "shared 60000 allow 2 shared 1000 allow shared 60000 2 allow 2")
    assert (outcome.lines, outcome.time_us) == (["error 1", "result 5"], 200)


def test_setting_an_attribute_to_its_value_does_not_bind_the_variant_anew(warpfit):
    report = run(warpfit, "allow 2 allow 2 allow 2", quirk="unlaunchable").report
    assert "1 not: the driver refused the variant's launch" in report


@pytest.mark.parametrize("way", ["", "extended"])
def test_each_context_gets_its_own_variant(warpfit, way):
    outcome = run(warpfit, f"library {way} 2 2 context 1 2 2 context 0 2")
    assert (outcome.lines, outcome.time_us) == (["result 11"], 500)
    assert "unseen" not in outcome.report


def test_no_variant_outlives_a_context_that_another_thread_has_reset(warpfit):
    outcome = run(warpfit, "library 2 2 reset 2 2")
    assert (outcome.lines, outcome.time_us) == (["result 9"], 400)
    assert "unseen" not in outcome.report


def test_a_context_that_is_set_unseen_gets_its_own_variant(warpfit):
    outcome = run(warpfit, "library 2 private_context 1 2 2 2")
    assert (outcome.lines, outcome.time_us) == (["result 9"], 400)
    assert "a thread changed its context unseen" in outcome.report


@pytest.mark.parametrize("way", ["", "extended", "library"])
def test_launches_that_were_seen_before_do_not_ask_for_the_context(warpfit, way):
    require_apart_pointers(warpfit)
    launches = "n 32768 2 n 16384 2 n 65536 2"
    steps = f"{way} {launches} queries {launches} alias n 32768 2 queries 2 2 queries"
    lines = warpfit.run("run", "--", *PROGRAM, input=steps).stdout.splitlines()
    first, after_new_pointers, last = (int(line.split()[-1]) for line in lines[:3])
    assert (after_new_pointers - first, last - first) == (1, 1)
    assert lines[-1] == f"time_us {4 * 100 + 5 * 400}"


def test_a_kernel_keeps_its_variant_among_a_thousand_others(warpfit):
    outcome = run(warpfit, "2 crowd 2 crowd 2")
    assert (outcome.lines, outcome.time_us) == (["result 7"], 3 * 100 + 2 * 1000)


def test_a_graph_gets_the_variant_and_stays_right_when_updated(warpfit):
    captured = run(warpfit, "2 graph")
    assert (captured.lines, captured.time_us) == (["result 5"], 200)
    assert "scale: 1 of 1 graph nodes replaced" in captured.report
    updated = run(warpfit, "2 update")
    assert (updated.lines, updated.time_us) == (["result 7"], 500)


def test_a_forked_child_and_a_script_s_children_are_unharmed(warpfit):
    assert run(warpfit, "2 fork 2").lines == ["child 0", "result 5"]
    script = ["sh", "-c", '"$@" </dev/null >/dev/null && "$@"', "script", *PROGRAM]
    assert run(warpfit, "2", command=script).time_us == 100


def test_a_rebuild_keeps_the_variant_only_of_unchanged_code(warpfit, tmp_path):
    rebuilt = tmp_path / "rebuilt.ptx"
    rebuilt.write_text(CODE.read_text().replace("{\n    ret;", "{\n    bar.sync 0;\n    ret;"))
    assert run(warpfit, "2", command=[PROGRAM[0], rebuilt]).time_us == 100
    rebuilt.write_text(CODE.read_text().replace("fma.rn", "fma.rz"))
    changed = run(warpfit, "2", command=[PROGRAM[0], rebuilt])
    assert changed.time_us == 400 and "its code has changed" in changed.report


def test_verify_keeps_the_original_once_they_differ(warpfit):
    right = run(warpfit, "2 3 2", "--verify")
    assert right.lines == ["result 8"] and "scale: 1 of 3" in right.report
    wrong = run(warpfit, "2 3 2", "--verify", quirk="wrong_later")
    assert wrong.lines == ["result 8"] and "scale: 0 of 3" in wrong.report
    assert "scale keeps its original, since the variant gave another output" in wrong.report


def test_the_printed_environment_does_the_same(warpfit):
    exports = warpfit.run("run", "--print-env").stdout
    done = subprocess.run(
        ["sh", "-c", exports + '"$@"', "sh", *PROGRAM],
        env=warpfit.env,
        input="2",
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("result 3\ntime_us 100\n", "")


def test_a_bundle_and_a_merge_carry_the_variant(warpfit, name, tmp_path):
    bundle = tmp_path / "my app.bundle"
    warpfit.run("export", name, "--bundle", bundle)
    other = Warpfit(tmp_path / "other")
    use_stand_in(other)
    assert run(other, "2", "--bundle", bundle).time_us == 100
    assert "there is no store yet" in run(other, "2").report
    other.run("merge", store_file(warpfit))
    assert run(other, "2").time_us == 100


def test_a_damaged_bundle_is_named(warpfit, name, tmp_path):
    bundle = tmp_path / "app.bundle"
    warpfit.run("export", name, "--bundle", bundle)
    bundle.write_bytes(bundle.read_bytes()[:-9])
    assert str(bundle) in warpfit.run("run", "--bundle", bundle, "--", "true", status=2).stderr


def test_a_daemon_serves_it_and_may_then_go_away(warpfit):
    daemon = Daemon(warpfit)
    assert run(warpfit, "2", "--server", daemon.url).time_us == 100
    daemon.stop()
    outcome = run(warpfit, "2", "--server", daemon.url)
    assert outcome.time_us == 100 and "with the variants of the last time" in outcome.report


def test_pin_history_and_delete(warpfit, name):
    assert "block_x=256" in warpfit.run("history", name).stdout
    refused = warpfit.run("pin", name, "--config", "block_x=7", status=2).stderr
    assert "the program's own kernel and its finalists" in refused
    original = refused.splitlines()[1].strip()
    warpfit.run("pin", name, "--config", original)
    assert run(warpfit, "2").time_us == 400
    warpfit.run("unpin", name)
    assert run(warpfit, "2").time_us == 100
    warpfit.run("delete", name)
    assert run(warpfit, "2").time_us == 400


def test_the_first_formats_still_serve(warpfit, tmp_path):
    assert run(warpfit, "2", "--bundle", FIXTURES / "client/substitute-v1.bundle").time_us == 100
    store = shutil.copy(FIXTURES / "store/store-v4.db", tmp_path)
    assert run(warpfit, "2", "--db", store).time_us == 100


@pytest.mark.parametrize(
    ("library", "shown"),
    [("run", {"warpfit_attach_v3"}), ("audit", {"la_version", "la_objopen", "la_symbind64"})],
)
def test_the_libraries_are_sealed(library, shown):
    path = BUILD / f"lib/libwarpfit_{library}.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    assert {line.split()[-1] for line in symbols.splitlines()} == shown
    assert "cupti" not in subprocess.check_output(["readelf", "-d", path], text=True)
