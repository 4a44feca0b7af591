"""How each engine is asked for a Nexmark query's answer, and for its cost."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template

KIT = Path(__file__).resolve().parent
QUERIES = sorted((p.stem for p in (KIT / "weir").glob("q*.sql")), key=lambda q: int(q[1:]))
TABLES = ("person", "auction", "bid", "side")


class Failure(Exception):
    """An engine could not run a query, or gave a wrong answer."""


@dataclass(frozen=True)
class Setup:
    data: Path
    format: str
    workers: int
    duckdb: str
    flink: Path | None
    weir: str
    heap: str
    timeout: float
    work: Path

    @cached_property
    def manifest(self) -> dict[str, int]:
        return dict(json.loads((self.data / "manifest.json").read_text()))


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    rss_mib: float


@contextmanager
def deadline(seconds: float, on_expiry: Callable[[], None]) -> Iterator[None]:
    timer = threading.Timer(seconds, on_expiry)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Engine(ABC):
    def __init__(self, setup: Setup, preloaded: bool) -> None:
        self.setup = setup
        self.preloaded = preloaded
        self.stdout = setup.work / "stdout"

    @abstractmethod
    def answer(self, query: str) -> Path:
        """Return a CSV file with the final result, valid until the next call."""

    @abstractmethod
    def measure(self, query: str, runs: int, warm_s: float) -> list[Cost]:
        """Compute every output column, discard it, and return the cost of each run."""

    def close(self) -> None:
        """Stop whatever the engine left running."""

    def schema(self, dialect: str, **values: str) -> str:
        text = Template((KIT / dialect / "schema.sql").read_text())
        return text.substitute({"data": str(self.setup.data), "format": self.setup.format, **values})

    def script(self, *parts: str) -> Path:
        path = self.setup.work / "script.sql"
        path.write_text("\n".join(parts))
        return path

    def execute(self, *command: object) -> Cost:
        """Run a command to its end, leaving what it printed in self.stdout."""
        stderr = self.setup.work / "stderr"
        with self.stdout.open("wb") as out, stderr.open("wb") as err:
            start = time.perf_counter()
            try:
                child = subprocess.Popen(
                    [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=out, stderr=err
                )
            except OSError as error:
                raise Failure(str(error)) from error
            with deadline(self.setup.timeout, lambda: os.kill(child.pid, signal.SIGKILL)):
                _, status, usage = os.wait4(child.pid, 0)
            wall_s = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if wall_s >= self.setup.timeout:
            raise Failure(f"no result after {self.setup.timeout:g} s")
        if child.returncode != 0:
            lines = stderr.read_text(errors="replace").splitlines()
            message = "\n".join(line for line in lines if not line.startswith("\t"))
            raise Failure(f"exit status {child.returncode}: {message[:1500]}")
        return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


class Weir(Engine):
    def run(self, query: str, emit: str, output: str) -> Cost:
        script = self.script(self.schema("weir"), query_text("weir", query))
        options = ("--emit", emit, "--format", output, "--workers", self.setup.workers)
        return self.execute(self.setup.weir, "run", *options, script)

    def answer(self, query: str) -> Path:
        self.run(query, "final", "csv")
        return self.stdout

    def measure(self, query: str, runs: int, warm_s: float) -> list[Cost]:
        return [self.run(query, "changes", "null") for _ in range(runs)]


class PreparsedWeir(Engine):
    """The same engine in another command (preparsed/), which parses the CSV files before the clock starts."""

    def run(self, query: str, *options: object) -> Cost:
        setup = self.setup
        binary = setup.work / "preparsed"
        if not binary.exists():
            self.execute("go", "build", "-C", KIT, "-o", binary, "./preparsed")
        script = self.script(self.schema("weir", data=str(setup.work), format="parsed"), query_text("weir", query))
        return self.execute(binary, "-data", setup.data, "-work", setup.work, "-workers", setup.workers, *options, script)

    def answer(self, query: str) -> Path:
        self.run(query, "-runs", 0, "-emit", "final", "-format", "csv")
        return self.stdout

    def measure(self, query: str, runs: int, warm_s: float) -> list[Cost]:
        rss_mib = self.run(query, "-runs", runs).rss_mib
        return [Cost(float(wall), float(cpu), rss_mib) for wall, cpu in map(str.split, self.stdout.read_text().splitlines())]


class DuckDB(Engine):
    READERS = {
        "csv": {"reader": "read_csv", "options": "header = true, auto_detect = false"},
        "jsonl": {"reader": "read_json", "options": "format = 'newline_delimited'"},
    }

    def run(self, query: str, *statements: str) -> Cost:
        kind = "TABLE" if self.preloaded else "VIEW"
        used = set(re.findall(r"(?:FROM|JOIN) (\w+)", query_text("duckdb", query)))
        script = self.script(
            f"SET threads = {self.setup.workers};",
            "SET preserve_insertion_order = false;",
            "SET autoinstall_known_extensions = false;",
            self.schema("duckdb", **self.READERS[self.setup.format]),
            *(f"CREATE {kind} {table} AS FROM {table}_file;" for table in TABLES if table in used),
            *statements,
        )
        return self.execute(self.setup.duckdb, "-bail", "-f", script)

    def answer(self, query: str) -> Path:
        path = self.setup.work / "answer.csv"
        select = query_text("duckdb", query).rstrip().removesuffix(";")
        self.run(query, f"COPY (\n{select}\n) TO '{path}' (HEADER);")
        return path

    def measure(self, query: str, runs: int, warm_s: float) -> list[Cost]:
        # EXPLAIN ANALYZE computes every row and column, and keeps none.
        rss_mib = self.run(query, ".timer on", *["EXPLAIN ANALYZE\n" + query_text("duckdb", query)] * runs).rss_mib
        times = re.findall(r"real (\S+) user (\S+) sys (\S+)", self.stdout.read_text())
        return [Cost(max(float(real), 0.001), float(user) + float(system), rss_mib) for real, user, system in times]


class Flink(Engine):
    """One session cluster (flink/Driver.java) serves all queries, so its JVM stays warm."""

    jvm: subprocess.Popen[str] | None = None

    def start(self) -> subprocess.Popen[str]:
        setup = self.setup
        if setup.flink is None:
            raise Failure("--flink or $FLINK_PREFIX must name the prefix that Flink is installed in")
        jar = next(setup.flink.glob("lib/python*/site-packages/pyflink/lib/flink-dist-*.jar"), None)
        if jar is None:
            raise Failure(f"Flink is not installed in {setup.flink}")
        if setup.manifest["shards"] != setup.workers:
            raise Failure(f"Flink needs one file per worker: generate the data with -shards {setup.workers}")
        classes = setup.work / "classes"
        classpath = f"{classes}:{jar.parent}/*"
        if not classes.exists():
            self.execute("javac", "-proc:none", "-cp", classpath, "-d", classes, *(KIT / "flink").glob("*.java"))
            services = classes / "META-INF/services"
            services.mkdir(parents=True)
            (services / "org.apache.flink.table.factories.Factory").write_text("MemoryConnector\n")
        memory = (f"-Xms{setup.heap}", f"-Xmx{setup.heap}", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages")
        command = ("java", *memory, f"-Djava.io.tmpdir={setup.work}", "-cp", classpath, "Driver", str(setup.workers))
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self) -> None:
        if self.jvm:
            self.jvm.kill()
            self.jvm.communicate()
            self.jvm = None

    def request(self, verb: str, query: str, *arguments: object) -> tuple[str, float]:
        """Return the driver's reply, and the JVM's peak RSS in MiB while it served the request."""
        if self.preloaded:
            schema = self.schema("flink", source="'connector' = 'memory'", format="csv")
        else:
            decoder = {"csv": "csv", "jsonl": "json"}[self.setup.format]
            schema = self.schema("flink", source=f"'connector' = 'filesystem', 'format' = '{decoder}'")
        script = self.script((KIT / "flink/settings.sql").read_text(), schema, query_text("flink", query))
        jvm = self.jvm = self.jvm or self.start()
        assert jvm.stdin and jvm.stdout
        proc = Path(f"/proc/{jvm.pid}")
        (proc / "clear_refs").write_text("5")  # resets VmHWM
        with deadline(self.setup.timeout, jvm.kill):
            print(verb, script, *arguments, sep="\t", file=jvm.stdin, flush=True)
            reply = next((line for line in jvm.stdout if line.startswith(("ok ", "error "))), None)
        if reply is None:
            self.close()
            raise Failure("the JVM died or ran out of time")
        status, _, text = reply.partition(" ")
        if status != "ok":
            raise Failure(text[:1500])
        return text, int(re.findall(r"VmHWM:\s*(\d+)", (proc / "status").read_text())[0]) / 1024

    def answer(self, query: str) -> Path:
        path = self.setup.work / "answer.csv"
        self.request("result", query, path)
        return path

    def measure(self, query: str, runs: int, warm_s: float) -> list[Cost]:
        reply, rss_mib = self.request("time", query, warm_s, runs)
        return [Cost(float(wall), float(cpu), rss_mib) for wall, cpu in (run.split(",") for run in reply.split())]


# A "-mem" engine has its input parsed and in memory before the clock starts.
ENGINES: dict[str, type[Engine]] = {
    "weir": Weir,
    "flink": Flink,
    "duckdb": DuckDB,
    "weir-mem": PreparsedWeir,
    "flink-mem": Flink,
    "duckdb-mem": DuckDB,
}


def query_text(dialect: str, query: str) -> str:
    return (KIT / dialect / f"{query}.sql").read_text()
