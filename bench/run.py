"""Speed and memory beside `cat` and `ghc-events`, in one run. docs/performance.md has the method.

Usage: run.py [SECTION...], where the sections are those of SECTIONS, below. The default is all
but `10gb`. Logs are made on first use and kept in build/bench, or in $BENCH_LOGS.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
LOGS = Path(os.environ.get("BENCH_LOGS", BUILD / "bench"))
EVSCOPE = BUILD / "evscope"
ROUNDS = 11

Command = Sequence[str | Path]


def real_log(megabytes: int, name: str = "", *rts_flags: str) -> Path:
    path = LOGS / f"{name or megabytes}.eventlog"
    if not path.exists():
        print(f"Recording {path.name} with GHC...", file=sys.stderr)
        make_log = ROOT / "bench" / "workloads" / "make-log"
        subprocess.run([make_log, str(megabytes), path, *rts_flags], check=True)
    return path


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def seconds_and_peak_mb(command: Command) -> tuple[float, float]:
    """Through GNU time, since a child of this process would start with this process's peak."""
    report = LOGS / "peak"
    elapsed = seconds(["/usr/bin/time", "-f", "%M", "-o", report, *command])
    return elapsed, int(report.read_text()) * 1024 / 1e6


def measure(commands: dict[str, Command], rounds: int) -> dict[str, tuple[float, float]]:
    """Median seconds and peak memory. The commands take turns, so that noise hits all alike."""
    peaks = {name: seconds_and_peak_mb(command)[1] for name, command in commands.items()}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(seconds(command))
    return {name: (statistics.median(times[name]), peaks[name]) for name in commands}


def table(heading: str, columns: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {heading}\n")
    for row in [columns, ["---"] + ["--:"] * (len(columns) - 1), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def commands_on(log: Path, names: Sequence[str]) -> dict[str, Command]:
    commands: dict[str, Command] = {"cat": ["cat", log]}
    for name in names:
        output = ["-o", "/dev/null"] if name in ("report", "cut") else []
        commands[name] = [EVSCOPE, *name.split(), log, *output]
    return commands


def compare_with_cat(megabytes: int, names: Sequence[str], rounds: int, peer: bool) -> None:
    log = real_log(megabytes)
    results = measure(commands_on(log, names), rounds)
    if peer:
        results["ghc-events show"] = seconds_and_peak_mb(["ghc-events", "show", log])
    cat = results["cat"][0]
    rows = [
        [f"`{name}`", f"{1000 * elapsed:.0f}", f"{elapsed / cat:.1f}", f"{peak:.0f}"]
        for name, (elapsed, peak) in results.items()
    ]
    heading = f"A real log of {log.stat().st_size / 1e6:.0f} MB"
    table(heading, ["Command", "ms", "Times `cat`", "Peak MB"], rows)
    if peer:
        ratio = results["ghc-events show"][0] / results["show"][0]
        print(f"\n`show` is {ratio:.0f} times as fast as `ghc-events show`.")


MAIN = ["info", "stats", "show"]

SECTIONS: dict[str, Callable[[], None]] = {
    "100mb": lambda: compare_with_cat(100, MAIN, ROUNDS, peer=True),
    "1gb": lambda: compare_with_cat(1000, MAIN, 3, peer=False),
    "10gb": lambda: compare_with_cat(10000, MAIN, 1, peer=False),
}

if __name__ == "__main__":
    LOGS.mkdir(parents=True, exist_ok=True)
    for section in sys.argv[1:] or [name for name in SECTIONS if name != "10gb"]:
        SECTIONS[section]()
