"""Summarises a fleet's eventlogs on Spark, and writes Parquet. docs/summary.md has the tables.

    spark-submit fleet.py --evscope /usr/local/bin/evscope logs.txt out/

logs.txt has one path per line. Every executor needs evscope, and must see the logs at those paths.
"""

import argparse
import json
import subprocess
from functools import partial

# mypy: disable-error-code="import"
# pyspark is on the cluster, and need not be where this file is checked: ignore_missing_imports.
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

PERCENTILES = [50.0, 90.0, 99.0, 99.9, 100.0]

# The part of `evscope summary --json` that is kept. Any other key can be added here.
SCHEMA = """
    log string, error string, program string, ghc_version string, complete boolean,
    run struct<elapsed_ns: long, productivity: double>,
    gc struct<time_ns: long, collections: long, major_collections: long>,
    pause struct<p50_ns: long, p99_ns: long, max_ns: long>,
    heap struct<allocated_bytes: long, max_live_bytes: long, max_size_bytes: long>,
    findings array<struct<id: string, cost_share: double, message: string>>,
    pause_histogram array<struct<min_ns: long, max_ns: long, count: long>>
"""


def summarise(evscope: str, timeout_s: float, log: str) -> str:
    """One line of JSON. Trouble with the log is in its "error"; a missing evscope fails the job."""
    command = [evscope, "summary", "--jsonl", "--", log]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout_s
        )
    except subprocess.TimeoutExpired:
        return json.dumps({"log": log, "error": f"no answer within {timeout_s} s"})
    if not done.stdout.endswith(b"\n"):
        return json.dumps({"log": log, "error": f"evscope ended with status {done.returncode}"})
    return done.stdout.decode()


def add_histograms(runs: DataFrame) -> DataFrame:
    buckets = runs.select(F.inline("pause_histogram"))
    return buckets.groupBy("min_ns", "max_ns").agg(F.sum("count").alias("count"))


def percentiles(spark: SparkSession, histogram: DataFrame) -> DataFrame:
    """By nearest rank, as the bounds of the bucket that holds it. There are under 1,000 buckets."""
    ranked = histogram.select(
        "min_ns",
        "max_ns",
        F.sum("count").over(Window.orderBy("min_ns")).alias("up_to"),
        F.sum("count").over(Window.partitionBy()).alias("pauses"),
    )
    wanted = spark.createDataFrame([(each,) for each in PERCENTILES], "percentile double")
    reached = F.col("up_to") * 1000 >= F.col("pauses") * F.round(F.col("percentile") * 10)
    return (
        wanted.join(ranked, reached)
        .groupBy("percentile")
        .agg(F.min("min_ns").alias("min_ns"), F.min("max_ns").alias("max_ns"))
        .orderBy("percentile")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Summarise many eventlogs into Parquet.")
    parser.add_argument("list", help="a text file with the path of one log on each line")
    parser.add_argument("output", help="a folder for runs/, pause_histogram/ and percentiles/")
    parser.add_argument("--evscope", default="evscope", help="the program, on the executors")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds for one log")
    arguments = parser.parse_args()

    spark = SparkSession.builder.appName("evscope fleet").getOrCreate()
    context = spark.sparkContext
    logs = context.textFile(arguments.list).filter(bool).repartition(2 * context.defaultParallelism)
    lines = logs.map(partial(summarise, arguments.evscope, arguments.timeout))
    spark.read.schema(SCHEMA).json(lines).write.parquet(f"{arguments.output}/runs")

    # Read back, so that no log is summarised twice.
    histogram = add_histograms(spark.read.parquet(f"{arguments.output}/runs")).cache()
    histogram.coalesce(1).write.parquet(f"{arguments.output}/pause_histogram")
    fleet = percentiles(spark, histogram).cache()
    fleet.coalesce(1).write.parquet(f"{arguments.output}/percentiles")
    fleet.show()
    spark.stop()


if __name__ == "__main__":
    main()
