#!/usr/bin/env python3
"""Check and time weir, Flink and DuckDB on the Nexmark queries. See README.md."""

from __future__ import annotations

import argparse
import csv
import fcntl
import json
import math
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from chart import chart
from engines import ENGINES, QUERIES, DuckDB, Engine, Failure, Setup

FRACTION = re.compile(r"-?\d+\.\d+")
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Record:
    query: str
    engine: str
    format: str
    events: int
    wall_s: float
    cpu_s: float
    rss_mib: float

    @property
    def rate(self) -> float:
        return self.events / self.wall_s


@contextmanager
def exclusive(lock: Path | None) -> Iterator[None]:
    with open(lock or os.devnull, "a") as file:
        if lock:
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def read_csv(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))


def compare(want: list[list[str]], got: list[list[str]]) -> None:
    """Raise Failure unless two tables have the same header and, in any order, the same rows.

    Columns in which the oracle printed a fraction are compared as numbers, all others as text.
    """
    header = want[0]
    if got[:1] != [header]:
        raise Failure(f"want the header {header}, got {got[:1]}")
    if len(got) != len(want):
        raise Failure(f"want {len(want) - 1} rows, got {len(got) - 1}")
    inexact = [any(FRACTION.fullmatch(row[i]) for row in want[1:]) for i in range(len(header))]

    def split(row: list[str]) -> tuple[list[str], list[float]]:
        try:
            cells = list(zip(row, inexact, strict=True))
            return [c for c, loose in cells if not loose], [float(c) for c, loose in cells if loose]
        except ValueError:
            raise Failure(f"malformed row {row}") from None

    for a, b in zip(sorted(map(split, want[1:])), sorted(map(split, got[1:]))):
        if a[0] != b[0] or not all(math.isclose(x, y, rel_tol=TOLERANCE) for x, y in zip(a[1], b[1])):
            raise Failure(f"first difference in sorted order:\n  want {a}\n  got  {b}")


def check(setup: Setup, engines: dict[str, Engine], args: argparse.Namespace) -> bool:
    oracle = DuckDB(setup, preloaded=False)
    passed = True
    for query in args.queries:
        want = read_csv(oracle.answer(query))
        for name, engine in engines.items():
            try:
                with exclusive(args.lock):
                    answer = engine.answer(query)
                compare(want, read_csv(answer))
                verdict = f"ok, {len(want) - 1} rows"
            except Failure as failure:
                verdict, passed = f"FAILED: {failure}", False
            print(f"{query:<4} {name:<10} {verdict}", flush=True)
    return passed


def benchmark(setup: Setup, engines: dict[str, Engine], args: argparse.Namespace) -> bool:
    records = []
    for query in args.queries:
        for name, engine in engines.items():
            try:
                with exclusive(args.lock):
                    costs = engine.measure(query, args.runs, args.warm)
            except Failure as failure:
                print(f"{query:<4} {name:<10} FAILED: {failure}", file=sys.stderr)
                continue
            print(f"{query:<4} {name:<10}", *(f"{c.wall_s:.3f}s" for c in costs), file=sys.stderr)
            best = {key: round(value, 4) for key, value in asdict(min(costs)).items()}
            records.append(Record(query, name, setup.format, setup.manifest["events"], **best))
            if args.record:
                with args.record.open("a") as file:
                    print(json.dumps(asdict(records[-1])), file=file)
    report(records)
    return len(records) == len(args.queries) * len(engines)


def report(records: Sequence[Record]) -> None:
    """Print a Markdown table for each format and size. Of repeated measurements the fastest counts."""
    for data in sorted({(r.format, r.events) for r in records}):
        slowest_first = sorted(records, key=lambda r: r.rate)
        best = {(r.engine, r.query): r for r in slowest_first if (r.format, r.events) == data}
        queries = [q for q in QUERIES if any((e, q) in best for e in ENGINES)]
        engines = [e for e in ENGINES if any((e, q) in best for q in queries)]
        columns: list[tuple[str, str, dict[str, float]]] = []  # title, number format, value by query
        for engine in engines:
            own = {q: best[engine, q] for q in queries if (engine, q) in best}
            columns.append((f"{engine} M ev/s", ".2f", {q: r.rate / 1e6 for q, r in own.items()}))
            columns.append(("CPU s", ".2f", {q: r.cpu_s for q, r in own.items()}))
            columns.append(("RSS MiB", ".0f", {q: r.rss_mib for q, r in own.items()}))
        for peer in engines[1:] if "weir" in engines else []:
            both = [q for q in queries if ("weir", q) in best and (peer, q) in best]
            columns.append((f"weir/{peer}", ".2f", {q: best["weir", q].rate / best[peer, q].rate for q in both}))

        rows = [["query", *(title for title, _, _ in columns)], ["---", *["--:"] * len(columns)]]
        for query in queries:
            rows.append([query, *(format(v[query], spec) if query in v else "-" for _, spec, v in columns)])
        rows.append(["geomean", *(geomean(v, len(queries), spec) for _, spec, v in columns)])
        widths = [max(map(len, column)) for column in zip(*rows)]
        print(f"\n{data[1]:,} events, {data[0]}\n")
        for row in rows:
            print("|", " | ".join(cell.rjust(width) for cell, width in zip(row, widths)), "|")


def draw(records: Sequence[Record]) -> None:
    """Print a chart of one run that has weir, Flink and DuckDB."""
    rates: dict[str, dict[str, float]] = {}
    for record in records:
        rates.setdefault(record.engine, {})[record.query] = record.rate
    print(chart(f"Nexmark, {records[0].events:,} events from {records[0].format.upper()}: speed as a multiple of Flink's", rates))


def geomean(values: dict[str, float], wanted: int, spec: str) -> str:
    """There is no mean while a query is missing: failing a hard one must not raise the score."""
    if len(values) < wanted or min(values.values()) <= 0:
        return "-"
    return format(statistics.geometric_mean(values.values()), spec)


def parse_arguments() -> argparse.Namespace:
    env = os.environ.get
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("-e", "--engines", nargs="+", choices=ENGINES, default=["weir"], help="default: weir")
    add("-q", "--queries", nargs="+", choices=QUERIES, default=QUERIES, metavar="qN", help="default: all")
    add("--data", type=Path, default=env("NEXMARK_DATA"), help="generated data set ($NEXMARK_DATA)")
    add("--duckdb", default=env("DUCKDB", "duckdb"), help="the DuckDB binary ($DUCKDB)")
    add("--flink", type=Path, default=env("FLINK_PREFIX"), help="the prefix Flink is installed in ($FLINK_PREFIX)")
    add("--weir", default=env("WEIR", "weir"), help="the weir binary ($WEIR)")
    add("--format", choices=("csv", "jsonl"), default="csv")
    add("--workers", type=int, default=2, help="workers, and cores every engine is pinned to (2)")
    add("--heap", default="6g", help="Flink's heap (6g)")
    add("--timeout", type=float, default=600, help="seconds allowed to one query (600)")
    add("--lock", type=Path, help="hold an flock on this file during each query, to share a machine")

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check", parents=[common], help="compare final results with DuckDB's")
    add = commands.add_parser("time", parents=[common], help="measure speed and memory").add_argument
    add("--runs", type=int, default=3, help="timed runs, of which the fastest counts (3)")
    add("--warm", type=float, default=10, help="Flink repeats the job untimed for this many seconds (10)")
    add("--record", type=Path, help="append the measurements to this JSON Lines file")
    add = commands.add_parser("report", help="print the table for recorded measurements").add_argument
    add("files", nargs="+", type=Path)
    add("--chart", action="store_true", help="print an SVG chart of one run in its place")

    args = parser.parse_args()
    if args.command != "report":
        if args.data is None or not (args.data / "manifest.json").is_file():
            parser.error("--data or $NEXMARK_DATA must name a directory written by the generator")
        if not 1 <= args.workers <= len(os.sched_getaffinity(0)):
            parser.error("--workers must be between 1 and the number of cores")
    if args.command == "time" and args.runs < 1:
        parser.error("--runs must be at least 1")
    return args


def main() -> int:
    args = parse_arguments()
    if args.command == "report":
        records = [Record(**json.loads(line)) for path in args.files for line in path.read_text().splitlines()]
        (draw if args.chart else report)(records)
        return 0
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.workers])
    with tempfile.TemporaryDirectory(prefix="nexmark-") as work, ExitStack() as cleanup:
        setup = Setup(
            data=args.data.resolve(),
            format=args.format,
            workers=args.workers,
            duckdb=args.duckdb,
            flink=args.flink,
            weir=args.weir,
            heap=args.heap,
            timeout=args.timeout,
            work=Path(work),
        )
        engines = {name: ENGINES[name](setup, name.endswith("-mem")) for name in args.engines}
        for engine in engines.values():
            cleanup.callback(engine.close)
        try:
            passed = (check if args.command == "check" else benchmark)(setup, engines, args)
        except Failure as failure:
            print(f"the oracle failed: {failure}", file=sys.stderr)
            return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
