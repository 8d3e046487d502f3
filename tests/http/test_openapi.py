"""/v1/openapi.json tells the truth: every operation is called, and its reply fits its schema."""

import base64
import json

import jsonschema
from support.specs import write_spec


def test_every_operation_answers_as_described(daemon, opencl, tmp_path):
    document = daemon.get("/v1/openapi.json")
    left = {(method.upper(), path) for path, item in document["paths"].items() for method in item}

    def check(value, schema):
        jsonschema.validate(value, {**schema, "components": document["components"]})

    def call(method, path, body=None, query="", **parts):
        operation = document["paths"][path][method.lower()]
        left.discard((method, path))
        if body is not None:
            check(body, operation["requestBody"]["content"]["application/json"]["schema"])
        reply = daemon.request(method, path.format(name="k", **parts) + query, body)
        assert str(reply.status) in operation["responses"] and reply.status < 300, reply.body
        ((kind, content),) = operation["responses"][str(reply.status)]["content"].items()
        assert reply.headers["Content-Type"].startswith(kind)
        if kind == "application/json":
            check(reply.json, content["schema"])
            return reply.json
        return reply.body

    write_spec(tmp_path, parameters={"bx": [64]})
    files = {name: (tmp_path / name).read_text() for name in ("k.cu", "k.cl")}
    spec = json.loads((tmp_path / "kernel.json").read_text())
    version = call("PUT", "/v1/kernels/{name}", {"spec": spec, "files": files})["hash"]
    call("PUT", "/v1/kernels/{name}/current", {"hash": version[:8]})
    sweep = call("POST", "/v1/sweeps", {"kernel": "k", "device": opencl["id"]})["id"]
    daemon.finished(sweep)
    best = call("GET", "/v1/sweeps/{id}/result", id=sweep)["results"][0]["best"]
    call("GET", "/v1/kernels/{name}/variants/{hash}", hash=best["binary_hash"])
    call("PUT", "/v1/kernels/{name}/pin", {"config": {"bx": 64}})
    call("POST", "/v1/kernels/{name}/misses", {"device": opencl["key"], "sizes": [{"size": "n=5"}]})
    call("POST", "/v1/occupancy", {"arch": "sm_90", "registers": 72, "block": 256})
    call("POST", "/v1/occupancy/files", {"file": "Used 72 registers"})
    call("POST", "/v1/profiles", {"command": "app", "records": []})
    daemon.warpfit.run("backup", tmp_path / "backup.db")
    backup = base64.b64encode((tmp_path / "backup.db").read_bytes()).decode()
    assert call("POST", "/v1/merges", {"store": {"base64": backup}}) == {"trials": 0, "verdicts": 0}
    loop = {"device": opencl["key"], "name": "scale", "kernel": "for1", "size": "1024"}
    shape = {"block": [64, 1, 1], "indices_per_thread": 1, "settled": True, "trials": 9}
    call("PUT", "/v1/loop", loop | shape)
    call("GET", "/v1/loop", query="?" + "&".join(f"{k}={v}" for k, v in loop.items()))
    for method, path in sorted(left):
        if method == "GET":
            call(method, path, id=sweep)
    for path in ("/v1/sweeps/{id}", "/v1/kernels/{name}/pin", "/v1/kernels/{name}"):
        call("DELETE", path, id=sweep)
    assert left == set()


def test_unknown_routes_and_methods_are_problem_documents(daemon):
    assert daemon.json("GET", "/v1/nothing", status=404)["status"] == 404
    assert daemon.json("DELETE", "/v1/health", status=405)["status"] == 405
    assert "limit" in daemon.json("GET", "/v1/kernels?limt=3", status=400)["detail"]
