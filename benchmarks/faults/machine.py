"""Small disks for the benchmark alone, and the faults that it causes on them and in processes."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

DISKS = ("data", "cache", "tmp")
TIMEOUT_S = 2


def enter_private_mounts() -> None:
    """Starts this script again where its mounts are seen by nobody else, and end with it."""
    if not os.environ.get("PRIVATE_MOUNTS"):
        command = ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv]
        os.execvpe(command[0], command, os.environ | {"PRIVATE_MOUNTS": "1"})


@contextlib.contextmanager
def empty_disks(folder: Path) -> Iterator[None]:
    with contextlib.ExitStack() as mounts:
        for disk in (folder / name for name in DISKS):
            disk.mkdir(exist_ok=True)
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "none", disk], check=True)
            mounts.callback(subprocess.check_call, ["umount", "--lazy", str(disk)])
        yield


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    found = [pid]
    with contextlib.suppress(OSError):  # It has ended.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found += family(int(child))
    return found


def for_each(pids: list[int], act: Callable[[int], object]) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            act(pid)


class Faults:
    """Each fault lasts a seeded time, and is over when its method returns."""

    def __init__(self, folder: Path, chance: random.Random) -> None:
        self.folder = folder
        self.chance = chance

    def cause_one(self, pid: int) -> str:
        """Returns the fault's name. It hits the process, or one or all of its descendants."""
        fault = self.chance.choice([self.full_disk, self.no_memory, self.stop, self.kill])
        fault(pid)
        return fault.__name__

    def victims(self, pid: int) -> list[int]:
        everyone, which, where = family(pid), self.chance.random(), self.chance.random()
        return everyone if which < 0.25 else [everyone[int(where * len(everyone))]]

    def full_disk(self, _pid: int) -> None:
        filler = self.folder / self.chance.choice(DISKS) / "filler"
        left_bytes = self.chance.choice([0, 0, 8192, 65536])
        with filler.open("wb", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(1 << 20))
            file.truncate(file.tell() - left_bytes)
        time.sleep(self.chance.uniform(0.05, 1.5))
        filler.unlink()

    def no_memory(self, pid: int) -> None:
        spare_bytes = self.chance.choice([0, 1 << 20, 16 << 20])
        usual = resource.getrlimit(resource.RLIMIT_AS)

        def limit(victim: int) -> None:
            pages = int(Path(f"/proc/{victim}/statm").read_text().split()[0])
            allowed = pages * resource.getpagesize() + spare_bytes
            resource.prlimit(victim, resource.RLIMIT_AS, (allowed, usual[1]))

        for_each(self.victims(pid), limit)
        time.sleep(self.chance.uniform(0.05, 1.5))
        for _ in range(2):  # A child that was started meanwhile has inherited the limit.
            for_each(family(pid), lambda each: resource.prlimit(each, resource.RLIMIT_AS, usual))

    def stop(self, pid: int) -> None:
        victims = self.victims(pid)
        for_each(victims, lambda victim: os.kill(victim, signal.SIGSTOP))
        time.sleep(self.chance.choice([0.2, 1.25 * TIMEOUT_S]))
        for_each(victims, lambda victim: os.kill(victim, signal.SIGCONT))

    def kill(self, pid: int) -> None:
        which = self.chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
        for_each(self.victims(pid), lambda victim: os.kill(victim, which))
