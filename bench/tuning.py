"""`evscope tune` beside a full grid of flags, and `diff` on repeats. docs/tuning.md has the method.

Usage: tuning.py [noise | PROGRAM...]. It needs root, for GHC 9.6.6 in scripts/with-ghc96.
"""

import itertools
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from run import BUILD, LOGS, ROOT, table

FOLDER = LOGS / "tuning"
INSIDE = str(ROOT / "scripts" / "with-ghc96")
NURSERIES = ["-A1m", "-A4m", "-A16m", "-A64m", "-A256m"]
FACTORS = ["", "-F3", "-F4"]
OLD_SIZES = ["", "-O256m", "-O1g"]
CORES = ["-N1", "-N2", "-N2 -qg"]
GRID_ROUNDS, FINALISTS, FINAL_ROUNDS, LAST_ROUNDS = 3, 5, 5, 19
Reports = dict[str, list[dict[str, float]]]  # of each setting's runs


@dataclass
class Job:
    command: list[str]
    own_flags: str = ""
    is_parallel: bool = False


def ours(name: str, size: int, own_flags: str = "") -> Job:
    return Job([f"./{name}", str(size)], own_flags, bool(own_flags))


JOBS = {
    "GHC": Job("ghc -v0 -O -fforce-recomp -c Records.hs".split()),
    "pandoc": Job("pandoc book.md -o book.html".split()),
    "BatchSort": ours("BatchSort", 6),
    "BinaryTrees": ours("BinaryTrees", 40),
    "BuildUseDrop": ours("BuildUseDrop", 200000),
    "LoadThenQuery": ours("LoadThenQuery", 150000),
    "SlidingWindow": ours("SlidingWindow", 700000),
    "ParallelIndexer": ours("ParallelIndexer", 5, "-N2"),
    "SequentialCli": ours("SequentialCli", 30, "-N2"),
    "EvenWorkers": ours("EvenWorkers", 70, "-N2"),
}


def inside(*command: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        [INSIDE, *command], cwd=FOLDER, check=True, capture_output=True, text=True
    )


def prepare() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    shutil.copy(BUILD / "static" / "evscope", FOLDER)
    inside("apt-get", "install", "-y", "-qq", "--no-install-recommends", "pandoc")
    record = (
        "data R{0} = R{0} {{a{0} :: Int, b{0} :: Maybe String}} deriving (Eq, Ord, Show, Read)\n"
    )
    part = "## Part {0}\n\nSome *text* with `code` and a [link](#part-{0}).\n\n- one\n- two\n\n"
    records = "".join(map(record.format, range(5)))
    (FOLDER / "Records.hs").write_text("module Records where\n" + records)
    (FOLDER / "book.md").write_text("".join(map(part.format, range(400))))
    for name, job in JOBS.items():
        if job.command[0].startswith("./") and not (FOLDER / name).exists():
            shutil.copy(ROOT / "tests" / "corpus" / "programs" / f"{name}.hs", FOLDER)
            threaded = ["-threaded"] * job.is_parallel
            inside("ghc", "-v0", "-O", "-rtsopts", *threaded, f"{name}.hs")


def report_of(job: Job, flags: str) -> dict[str, float]:
    """The runtime's own, with no log."""
    rts = ["+RTS", *f"{job.own_flags} {flags}".split(), "-t", "--machine-readable"]
    report = inside(*job.command, *rts).stderr
    return {key: float(value) for key, value in re.findall(r'"(\w+)", "([\d.]+)"', report)}


def run_in_turn(job: Job, settings: list[str], rounds: int) -> Reports:
    """In a new order each round, so that a slow spell of the machine favours none."""
    reports: Reports = {flags: [] for flags in settings}
    order = random.Random(1)
    for _ in range(rounds):
        for flags in order.sample(list(reports), len(reports)):
            reports[flags].append(report_of(job, flags))
    return reports


def times(reports: list[dict[str, float]]) -> list[float]:
    return [report["total_wall_seconds"] for report in reports]


def fastest_first(reports: Reports) -> list[str]:
    return sorted(reports, key=lambda flags: statistics.geometric_mean(times(reports[flags])))


def search_grid(name: str) -> tuple[str, int]:
    """The best setting, and how many runs it took. They are kept, as they take minutes."""
    job, kept = JOBS[name], FOLDER / f"grid-{name}.json"
    if not kept.exists():
        axes = itertools.product(NURSERIES, FACTORS, OLD_SIZES, CORES if job.is_parallel else [""])
        first = run_in_turn(job, [" ".join(filter(None, flags)) for flags in axes], GRID_ROUNDS)
        final = run_in_turn(job, fastest_first(first)[:FINALISTS], FINAL_ROUNDS)
        kept.write_text(json.dumps([first, final]))
    first, final = json.loads(kept.read_text())
    return fastest_first(final)[0], len(first) * GRID_ROUNDS + FINALISTS * FINAL_ROUNDS


def time_ratio(reports: Reports, flags: str, base: str) -> str:
    pairs = zip(times(reports[flags]), times(reports[base]))
    return f"{statistics.median(ours / theirs for ours, theirs in pairs):.2f}"


def evscope(*arguments: str) -> Any:
    return json.loads(inside("./evscope", arguments[0], "--json", *arguments[1:]).stdout)


def tuning_row(name: str) -> list[str]:
    job = JOBS[name]
    own = ["--rts", job.own_flags] if job.own_flags else []
    found = evscope("tune", *own, "--", *job.command)
    tuned = found["rts_flags"] or ""
    best, grid_runs = search_grid(name)
    fresh = run_in_turn(job, ["", tuned, best], LAST_ROUNDS)
    return [
        name,
        f"`{tuned}`" if tuned else "none",
        time_ratio(fresh, tuned, ""),
        f"`{best}`",
        time_ratio(fresh, tuned, best),
        f"{found['runs']} of {grid_runs}",
    ]


def changed_figures(before: list[str], after: list[str]) -> set[str]:
    figures = evscope("diff", *before, "--vs", *after)["key_figures"]
    return {figure["name"] for figure in figures if figure["significant"]}


def noise_row(runs: int, comparisons: int = 20) -> list[str]:
    """Each comparison has runs of its own, and the three sides take turns."""
    false_alarms = found = found_in_time = 0
    sizes = {"first": "20", "again": "20", "larger": "22"}
    for _ in range(comparisons):
        logs = {side: [f"{side}-{run}.eventlog" for run in range(runs)] for side in sizes}
        for run, (side, size) in itertools.product(range(runs), sizes.items()):
            options = "--no-summary", "--overwrite", "-o", logs[side][run]
            inside("./evscope", "run", *options, "--", "./BinaryTrees", size)
        false_alarms += bool(changed_figures(logs["first"], logs["again"]))
        changed = changed_figures(logs["first"], logs["larger"])
        found += bool(changed)
        found_in_time += bool(changed & {"run.elapsed", "run.cpu"})
    return [str(runs), *(f"{n} of {comparisons}" for n in (false_alarms, found, found_in_time))]


if __name__ == "__main__":
    wanted = sys.argv[1:] or [*JOBS, "noise"]
    prepare()
    if names := [name for name in wanted if name in JOBS]:
        columns = ["Program", "`tune` chose", "Time, to the default's", "The grid's best"]
        rows = [tuning_row(name) for name in names]
        table("Tuning", [*columns, "Time, to that", "Runs"], rows)
    if "noise" in wanted:
        columns = ["Runs a side", "False alarms", "10% more work found", "Found in its time"]
        table("Noise", columns, [noise_row(5), noise_row(10)])
