"""How soon a report shows its first picture, and how soon `view` answers a zoom, in Chromium.

Usage: viewer.py LOG, after `make`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
EVSCOPE = BUILD / "evscope"


def wait_until_indexed(address: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        with direct.open(address + "progress") as answer:
            if json.load(answer)["ready"]:
                return
        time.sleep(0.05)


def measure_viewer(log: Path) -> dict[str, float]:
    """Figures by name. A zoom lasts until the frame that has all its tiles has been drawn."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        subprocess.run([EVSCOPE, "report", log, "-o", page], check=True)
        start = time.perf_counter()
        with subprocess.Popen(
            [EVSCOPE, "view", "--no-browser", log], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout is not None
                address = server.stdout.readline().strip()
                wait_until_indexed(address)
                indexing_ms = 1000 * (time.perf_counter() - start)
                script = BUILD / "viewer" / "measure.mjs"
                times = json.loads(
                    subprocess.check_output(["node", script, page.as_uri(), address])
                )
            finally:
                server.terminate()
        return {
            "Report, MB": page.stat().st_size / 1e6,
            "First picture, ms": statistics.median(times["first_picture_ms"]),
            "`view` indexed, ms": indexing_ms,
            "Median zoom, ms": statistics.median(times["zoom_ms"]),
            "Slowest zoom, ms": max(times["zoom_ms"]),
        }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, figure in measure_viewer(Path(sys.argv[1])).items():
        print(f"{name:20} {figure:8.1f}")
