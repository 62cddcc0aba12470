"""examples/spark/fleet.py on real Spark in local mode, against evscope on one machine."""

import json
import os
import shutil
import subprocess
import unittest
from collections import Counter

from harness import BUILD, ROOT, Case, recorded

SPARK = BUILD / "interop" / "spark"
NAMES = ["long-pauses", "thunk-leak", "healthy-par", "killed", "prof-time", "ghc96-sparks"]
READ_PARQUET = """
import json, sys, pyarrow.parquet
print(json.dumps({name: pyarrow.parquet.read_table(f"{sys.argv[1]}/{name}").to_pylist()
                  for name in ["runs", "pause_histogram", "percentiles"]}))
"""


@unittest.skipUnless(shutil.which("micromamba"), "micromamba is not installed")
@unittest.skipUnless(shutil.which("java"), "Java is not installed")
class Fleet(Case):
    def run_job(self, logs):
        if not (SPARK / "bin" / "spark-submit").exists():
            create = ["micromamba", "create", "-q", "-y", "-p", SPARK, "--override-channels"]
            subprocess.run([*create, "-c", "conda-forge", "pyspark", "pyarrow"], check=True)
        listing = self.file("".join(f"{log}\n" for log in logs).encode(), "logs.txt")
        environment = dict(os.environ, PATH=f"{SPARK}/bin:{os.environ['PATH']}")
        environment.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=f"{SPARK}/bin/python")
        command = [SPARK / "bin" / "spark-submit", "--master", "local[2]"]
        command += ["--conf", "spark.ui.enabled=false", "--conf", "spark.sql.shuffle.partitions=2"]
        command += [ROOT / "examples" / "spark" / "fleet.py", "--evscope", BUILD / "evscope"]
        done = subprocess.run(
            [*command, listing, "out"], cwd=self.folder, env=environment, capture_output=True
        )
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr).decode()[-4000:])
        read = self.run_program(SPARK / "bin" / "python", "-c", READ_PARQUET, self.folder / "out")
        return json.loads(read.stdout)

    def test_spark_agrees_with_one_machine(self):
        bad = [self.file(b"no eventlog", "junk.eventlog"), self.folder / "missing.eventlog"]
        logs = [recorded(name + ".eventlog") for name in NAMES] + bad
        tables = self.run_job(logs)
        lines = self.evscope("summary", "--json", *logs, code=2).stdout.splitlines()
        alone = {line["log"]: line for line in map(json.loads, lines)}

        self.assertCountEqual([row["log"] for row in tables["runs"]], alone)
        self.assertCountEqual([row["log"] for row in tables["runs"] if row["error"]], map(str, bad))
        for row in (row for row in tables["runs"] if not row["error"]):
            line = alone[row["log"]]
            for group in "run", "gc", "pause", "heap":
                self.assertEqual(row[group], {key: line[group][key] for key in row[group]})
            self.assertEqual(*([each["id"] for each in one["findings"]] for one in (row, line)))

        added = Counter()
        for line in alone.values():
            for bucket in line.get("pause_histogram", []):
                added[bucket["min_ns"], bucket["max_ns"]] += bucket["count"]
        found = {(row["min_ns"], row["max_ns"]): row["count"] for row in tables["pause_histogram"]}
        self.assertEqual(found, dict(added))

        pauses = sorted(added.elements())
        self.assertEqual(len(tables["percentiles"]), 5)
        for row in tables["percentiles"]:
            rank = -(-len(pauses) * round(row["percentile"] * 10) // 1000)
            self.assertEqual((row["min_ns"], row["max_ns"]), pauses[rank - 1])
