"""A bounded soak of `evscope live`: memory must stay flat, and its counters must equal `stats`.

Usage: soak.py [GIGABYTES], 10 by default. One run of the benchmark's workload is streamed through
a FIFO, and killed at that size. The same bytes go to `live` and to `stats`, which may keep them in
$TMPDIR. `live` is scraped, records, dumps, and pushes to a collector that never answers.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parents[1]
EVSCOPE = ROOT / "build" / "evscope"
STEPS = 20
DUMP_STEPS = 2, 4, 12, 14
ALLOWED_GROWTH_MB = 4  # from the second quarter of the run to the last
ENDLESS_REQUESTS = 10**12


def start_workload(folder: Path, fifo: Path) -> "subprocess.Popen[bytes]":
    source, program = ROOT / "bench" / "workloads" / "Service.hs", folder / "service"
    flags = ["-v0", "-O", "-threaded", "-eventlog", "-rtsopts", "-outputdir", str(folder)]
    subprocess.run(["ghc", *flags, "-o", str(program), str(source)], check=True)
    arguments = [str(ENDLESS_REQUESTS), "+RTS", "-l", f"-ol{fifo}", "-N2", "-A256k", "-qg"]
    return subprocess.Popen([str(program), *arguments], stdout=subprocess.DEVNULL)


def start_live(folder: Path, collector: socket.socket) -> "subprocess.Popen[bytes]":
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("OTEL_")}
    settings = {"OTEL_METRIC_EXPORT_INTERVAL": "500", "OTEL_EXPORTER_OTLP_TIMEOUT": "500"}
    options = ["--json", "--refresh", "1000h", "--prometheus", "0", "--record", "16MB"]
    options += ["--otlp-endpoint", f"http://127.0.0.1:{collector.getsockname()[1]}"]
    return subprocess.Popen(
        [str(EVSCOPE), "live", *options, "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env=inherited | settings,
    )


def pipe(stream: IO[bytes] | None) -> IO[bytes]:
    assert stream
    return stream


def resident_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def copy(source: IO[bytes], sinks: list[IO[bytes]], size: int) -> None:
    while size > 0:
        piece = source.read(min(size, 1 << 20))
        if not piece:
            sys.exit("The workload stopped early.")
        for sink in sinks:
            sink.write(piece)
        size -= len(piece)


def counters(figures: dict[str, Any]) -> dict[str, int]:
    keys = "allocated_bytes", "copied_bytes", "max_live_bytes", "collections"
    found = {key: figures[key] for key in keys}
    for row in figures["generations"]:
        for key in "collections", "total_pause_ns", "max_pause_ns":
            found[f"generation {row['generation']} {key}"] = row[key]
    return found


def stream(
    log: IO[bytes], live: "subprocess.Popen[bytes]", stats: IO[bytes], size: int
) -> list[float]:
    """Returns the memory of `live` after each step."""
    url = re.findall(r"http://\S+", pipe(live.stderr).readline().decode())[0]
    memory_mb = []
    for step in range(1, STEPS + 1):
        copy(log, [pipe(live.stdin), stats], size // STEPS)
        with urllib.request.urlopen(url, timeout=60) as reply:
            reply.read()
        memory_mb.append(resident_mb(live.pid))
        print(f"{step * size / STEPS / 1e9:6.2f} GB  {memory_mb[-1]:6.1f} MB", flush=True)
        if step in DUMP_STEPS:
            live.send_signal(signal.SIGUSR1)
    return memory_mb


def soak(folder: Path, size: int) -> bool:
    fifo = folder / "log"
    os.mkfifo(fifo)
    workload = start_workload(folder, fifo)
    with (
        socket.create_server(("127.0.0.1", 0)) as collector,
        start_live(folder, collector) as live,
        subprocess.Popen(
            [str(EVSCOPE), "stats", "--json", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as stats,
        fifo.open("rb") as log,
    ):
        try:
            memory_mb = stream(log, live, pipe(stats.stdin), size)
        finally:
            workload.kill()
            workload.wait()
        final = json.loads(live.communicate()[0].splitlines()[-1])
        expected = counters(json.loads(stats.communicate()[0]))

    found, quarter = counters(final), STEPS // 4
    for key, value in expected.items():
        print(
            f"{key:32}{found.get(key, 0):20,}{'' if found.get(key) == value else f' != {value:,}'}"
        )
    print(f"{final['events']:,} events, {final['late_events']:,} late")
    checks = [[str(EVSCOPE), "check", str(dump)] for dump in folder.glob("flight-*.eventlog")]
    sound = [subprocess.run(check).returncode == 0 for check in checks]
    growth_mb = max(memory_mb[-quarter:]) - max(memory_mb[quarter : 2 * quarter])
    verdicts = {
        "counters equal stats": found == expected,
        f"memory is flat ({growth_mb:+.1f} MB)": growth_mb <= ALLOWED_GROWTH_MB,
        "all dumps are sound": sound == [True] * len(DUMP_STEPS),
    }
    for claim, holds in verdicts.items():
        print("ok    " if holds else "FAILED", claim)
    return all(verdicts.values())


def main() -> None:
    gigabytes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if soak(Path(folder), int(gigabytes * 1e9)) else 1)


if __name__ == "__main__":
    main()
