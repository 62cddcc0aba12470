"""The metrics of `evscope live`, given to Prometheus and to OpenTelemetry's own definitions."""

import json
import re
import shutil
import socket
import subprocess
import unittest
import urllib.error
import urllib.parse
import urllib.request

from harness import BUILD, END, NO_CAP, ROOT, block, contents, event, header_of, recorded, variable
from live_support import Collector, LiveCase, wait_for

needs_prometheus = unittest.skipUnless(shutil.which("promtool"), "prometheus is not installed")
needs_micromamba = unittest.skipUnless(shutil.which("micromamba"), "micromamba is absent")

# Fails on any field that the definitions do not know, or know with another wire type.
DECODE = """
import sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
request = ExportMetricsServiceRequest.FromString(sys.stdin.buffer.read())
whole = request.SerializeToString()
request.DiscardUnknownFields()
assert request.SerializeToString() == whole, "unknown fields"
print(MessageToJson(request))
"""

PARTIAL_SUCCESS = """
import sys
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as service
partial = service.ExportMetricsPartialSuccess(rejected_data_points=3, error_message="too old")
reply = service.ExportMetricsServiceResponse(partial_success=partial)
sys.stdout.buffer.write(reply.SerializeToString())
"""

NAMES = "ghc96-nonmoving", "ghc96-sparks", "spans", "ghc96-leak-hi"


def logs():
    """Runs that have every metric between them, then a band with an awkward name."""
    band = variable(164, 10**10, b"\0" + (7).to_bytes(8, "big") + b'"\\\n\xff\xc3\xa9\0')
    census = block(NO_CAP, event(162, 10**10, "Q", 0), band, event(165, 10**10, "Q", 0))
    runs = [contents(recorded(name + ".eventlog")) for name in NAMES]
    return b"".join(runs).removesuffix(END) + census + END


def reported(pattern):
    """A figure of the runtime's own reports, added over the runs."""
    reports = "".join(contents(recorded(name + ".rts-S")).decode() for name in NAMES)
    return sum(int(each.replace(",", "")) for each in re.findall(pattern, reports))


ALLOCATED = r"([\d,]+) bytes allocated in the heap"
MINOR_COLLECTIONS = r"Gen  0 +(\d+) colls"


def defined_names():
    """Those for Prometheus, and those for OTLP."""
    names = re.findall(r'\("((?:ghc|evscope)[\w.]+)"', (ROOT / "src/live/metrics.def").read_text())
    return set(names[::2]), set(names[1::2])


@needs_prometheus
class Prometheus(LiveCase):
    def setUp(self):
        super().setUp()
        self.live = self.watch("--prometheus", "0", "-")
        self.live.send(logs())
        self.live.samples(lambda found: found.get("ghc_heap_census_bytes") == 7)

    def test_promtool_has_no_complaint_of_any_metric(self):
        text = self.live.scrape()
        self.assertEqual(set(re.findall(r"# TYPE (\S+)", text)), defined_names()[0] | {"ghc_info"})
        done = self.run_program("promtool", "check", "metrics", stdin=text.encode())
        self.assertEqual(done.stdout + done.stderr, b"")

    def test_a_real_scrape(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = "127.0.0.1:%d" % probe.getsockname()[1]
        job = {
            "job_name": "ghc",
            "static_configs": [{"targets": [f"127.0.0.1:{self.live.port()}"]}],
        }
        settings = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}
        server = subprocess.Popen(
            [
                "prometheus",
                f"--config.file={self.file(json.dumps(settings).encode(), 'settings.yml')}",
                f"--storage.tsdb.path={self.folder / 'data'}",
                f"--web.listen-address={address}",
            ],
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)

        def ask(query):
            url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": query})
            try:
                with urllib.request.urlopen(url, timeout=10) as reply:
                    return [float(row["value"][1]) for row in json.load(reply)["data"]["result"]]
            except urllib.error.URLError:
                return []

        self.assertEqual(wait_for(lambda: ask("up")), [1])
        self.assertEqual(ask("ghc_heap_allocated_bytes_total"), [reported(ALLOCATED)])
        minor = ask('ghc_gc_pause_seconds_count{generation="0"}')
        self.assertEqual(minor, [reported(MINOR_COLLECTIONS)])
        self.assertEqual(ask("ghc_heap_band_bytes"), [7])

        self.live.send(logs())
        queries = re.findall(r"`([^`]*rate\([^`]*)`", (ROOT / "docs/live.md").read_text())
        self.assertEqual(len(queries), 3)
        for query in queries:
            wait_for(lambda: any(value > 0 for value in ask(query)), query)


@needs_micromamba
class Otlp(LiveCase):
    @classmethod
    def setUpClass(cls):
        prefix = BUILD / "interop" / "otlp"
        cls.python = prefix / "bin" / "python"
        if not cls.python.exists():
            create = ["micromamba", "create", "-q", "-y", "-p", prefix, "--override-channels"]
            subprocess.run([*create, "-c", "conda-forge", "opentelemetry-proto"], check=True)

    def test_a_push_is_what_the_definitions_say(self):
        collector = Collector(self)
        self.evscope("live", "--otlp-endpoint", collector.url, "-", stdin=logs())
        decoded = self.run_program(self.python, "-c", DECODE, stdin=collector.requests[-1].body)
        [resource] = json.loads(decoded.stdout)["resourceMetrics"]
        [scope] = resource["scopeMetrics"]
        metrics = {metric["name"]: metric for metric in scope["metrics"]}
        self.assertEqual(set(metrics), defined_names()[1])
        self.assertEqual(scope["scope"]["name"], "evscope")
        service = {"key": "service.name", "value": {"stringValue": "unknown_service"}}
        self.assertIn(service, resource["resource"]["attributes"])

        allocated = metrics["ghc_eventlog_HeapAllocated"]["sum"]
        [point] = allocated["dataPoints"]
        self.assertEqual(allocated["aggregationTemporality"], "AGGREGATION_TEMPORALITY_CUMULATIVE")
        self.assertTrue(allocated["isMonotonic"])
        self.assertEqual(int(point["asInt"]), reported(ALLOCATED))
        self.assertLess(int(point["startTimeUnixNano"]), int(point["timeUnixNano"]))

        minor = metrics["ghc.gc.pause"]["histogram"]["dataPoints"][0]
        self.assertEqual(minor["attributes"], [{"key": "generation", "value": {"intValue": "0"}}])
        self.assertEqual(int(minor["count"]), reported(MINOR_COLLECTIONS))
        self.assertEqual(sum(map(int, minor["bucketCounts"])), int(minor["count"]))
        self.assertEqual(len(minor["bucketCounts"]), len(minor["explicitBounds"]) + 1)
        self.assertLess(minor["max"], minor["sum"])
        [band] = metrics["ghc_eventlog_HeapProfSample"]["gauge"]["dataPoints"]
        self.assertEqual(band["asInt"], "7")

    def test_a_partial_success_is_understood(self):
        reply = self.run_program(self.python, "-c", PARTIAL_SUCCESS).stdout
        collector = Collector(self, (200, {}, reply))
        log = header_of("healthy-par") + END
        done = self.evscope("live", "--otlp-endpoint", collector.url, "-", stdin=log)
        self.assertIn(b"rejected 3 points: too old", done.stderr)
