"""Writes the results of `tune_kernel`, and facts about the machine, in the T4 formats."""

import importlib.metadata
import json
import platform
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from .._kernel_source import File
from .._script import program
from ._cache import json_path, to_json
from .util import Row

SCHEMA_VERSION = "1.0.0"
T4_TIMES = {
    "compile_time": "compilation",
    "benchmark_time": "benchmark",
    "framework_time": "framework",
    "strategy_time": "search_algorithm",
    "verification_time": "validation",
    "times": "runtimes",
}
T4_INVALIDITY = {
    None: "correct",
    "CompilationFailedConfig": "compile",
    "InvalidConfig": "constraints",
}


def store_output_file(
    output_filename: File,
    results: Iterable[Row],
    tune_params: Mapping[str, Any],
    objective: str = "time",
) -> None:
    rows = [t4_result(row, tune_params, objective) for row in results]
    write(output_filename, {"metadata": {"timeunit": "milliseconds"}, "results": rows})


def store_metadata_file(metadata_filename: File) -> None:
    devices = subprocess.run([program(), "devices", "--json"], capture_output=True, check=True)
    metadata = {
        "operating_system": platform.system(),
        "hardware": {"hardware_description": [platform.uname()._asdict()]},
        "environment": {
            "device_query": {"warpfit": json.loads(devices.stdout)["devices"]},
            "requirements": [f"numpy=={importlib.metadata.version('numpy')}"],
        },
    }
    write(metadata_filename, {"metadata": metadata})


def t4_result(row: Row, tune_params: Mapping[str, Any], objective: str) -> dict[str, Any]:
    others = {*tune_params, *T4_TIMES, "timestamp", "checked", "__error__", "reason"}
    return {
        **({"timestamp": row["timestamp"]} if "timestamp" in row else {}),
        "configuration": {name: row[name] for name in tune_params},
        "times": {t4_name: row[name] for name, t4_name in T4_TIMES.items() if name in row},
        "invalidity": T4_INVALIDITY.get(row.get("__error__"), "runtime"),
        "correctness": int("__error__" not in row and row.get("checked", True)),
        "measurements": [
            {"name": name, "value": value, "unit": "ms" if name == "time" else ""}
            for name, value in row.items()
            if name not in others
        ],
        "objectives": [objective],
    }


def write(filename: File, document: Mapping[str, Any]) -> None:
    path = json_path(filename)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(to_json({"schema_version": SCHEMA_VERSION, **document}))
