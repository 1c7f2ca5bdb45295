"""Measures the service: `python benchmarks/service.py [chaos|polling|rate|upload|stopping]...`.

It starts its own servers on loopback, prints one line of JSON for each measurement, and exits
with 1 if one misses its target.
"""

import argparse
import asyncio
import contextlib
import json
import os
import random
import statistics
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil

from fifofit.examples import write_example

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.servers import S3, Postgres
from support.service import Service, Worker, case
from support.waiting import gone, until

DESIGN, OPTIONS, EXPECTED = case("burst_chain")
Figures = dict[str, object]


def chaos(folder: Path, flags: list[str], env: dict[str, str], jobs: int) -> Figures:
    """Kill a worker, one of its slots, a job's process or the API every few seconds."""
    chance, kills = random.Random(1), Counter[str]()
    flags = [*flags, "--max-attempts", "20"]
    with contextlib.ExitStack() as stack:
        api = stack.enter_context(Service(folder, *flags, "--concurrency", 0, env=env))
        workers = [stack.enter_context(Worker(folder, *flags, env=env)) for _ in range(3)]
        begun = time.monotonic()
        ids = [api.client.submit(DESIGN, **OPTIONS, seed=seed).id for seed in range(jobs)]
        while not all(job.ended for job in api.client.jobs()):
            time.sleep(chance.uniform(2, 8))
            [victim] = chance.choices(["worker", "jobs.slot", "jobs.attempt", "api"], [4, 3, 2, 1])
            owner = api if victim == "api" else chance.choice(workers)
            if victim in ("api", "worker"):
                owner.kill()
                owner.start()
                kills[victim] += 1
            for process in owner.running(victim):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
                    kills[victim] += 1
        ended = {job.id: job for job in api.client.jobs()}
        endings = Counter(event["job"] for one in workers for event in one.events("job ended"))
        right = sum(
            {f"{e.source}>{e.target}": e.depth for e in api.client.result(id).edges}
            == EXPECTED["depths"]
            for id in ids
            if ended[id].state == "succeeded"
        )
    twice = sum(count > 1 for count in endings.values())
    return {
        "jobs": jobs,
        "kills": kills,
        "restarted_jobs": sum(job.attempts > 1 for job in ended.values()),
        "lost": jobs - right,
        "finished_twice": twice,
        "seconds": round(time.monotonic() - begun),
        "met": right == jobs and not twice,
    }


async def _poll(port: int, id: str, end: float, seconds: list[float]) -> None:
    """Ask twice a second, on a bare socket so that the clients take little of the machine."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.sleep(random.uniform(0, 0.5))
    while (begun := time.monotonic()) < end:
        writer.write(f"GET /v1/jobs/{id} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        seconds.append(time.monotonic() - begun)
        await asyncio.sleep(begun + 0.5 - time.monotonic())
    writer.close()


def polling(folder: Path, flags: list[str], env: dict[str, str], _: int) -> Figures:
    """Poll from 100 clients for 20 s, while two slots build the examples from an empty cache."""
    designs = [write_example(name, folder / name) for name in ("resnet", "cnn", "conv", "mlp")]
    env = env | {"FIFOFIT_CACHE_DIR": str(folder / "cache")}
    seconds: list[float] = []
    with Service(folder, *flags, "--concurrency", 2, env=env) as service:
        ids = [service.client.submit(path, seed=n).id for n, path in enumerate(designs * 5)]
        until(lambda: (job := service.client.job(ids[0])).progress and job.progress.stage != "read")
        port, end = int(service.url.rpartition(":")[2]), time.monotonic() + 20

        async def everyone() -> None:
            await asyncio.gather(*(_poll(port, ids[n % 2], end, seconds) for n in range(100)))

        asyncio.run(everyone())
        busy = not service.client.job(ids[-1]).ended
    p99 = statistics.quantiles(seconds, n=100)[98]
    return {
        "replies": len(seconds),
        "median_ms": round(1000 * statistics.median(seconds), 1),
        "p99_ms": round(1000 * p99, 1),
        "met": busy and p99 < 0.1,
    }


def upload(folder: Path, flags: list[str], env: dict[str, str], _: int) -> Figures:
    """Upload 500 MB that do not compress, and read the API's peak memory from the kernel."""
    with (folder / "weights.bin").open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(500))
    with tarfile.open(folder / "design.tar", "w") as tar:
        tar.add(folder / "weights.bin", "weights.bin")
    with Service(folder, *flags, "--concurrency", 0, env=env) as service:
        before, begun = service.process.memory_info().rss, time.monotonic()
        service.client.submit(folder / "design.tar")
        seconds = time.monotonic() - begun
        status = Path(f"/proc/{service.process.pid}/status").read_text()
    added = 1024 * int(status.partition("VmHWM:")[2].split()[0]) - before
    return {"added_mb": round(added / 1e6), "seconds": round(seconds, 1), "met": added < 100e6}


def rate(folder: Path, flags: list[str], env: dict[str, str], _: int) -> Figures:
    """Run small jobs that differ in their seed on two slots, with the cache warm."""
    with Service(folder, *flags, "--concurrency", 2, env=env) as service:

        def run(seeds: range) -> list[str]:
            ids = [service.client.submit(DESIGN, **OPTIONS, seed=seed).id for seed in seeds]
            return [service.client.wait(id).state for id in ids]

        def cpu_seconds() -> float:
            family = (service.process, *service.process.children(recursive=True))
            return sum(sum(each.cpu_times()[:4]) for each in family)

        run(range(4))
        begun, used = time.monotonic(), cpu_seconds()
        states = run(range(4, 34))
        seconds, used = time.monotonic() - begun, cpu_seconds() - used
    return {
        "jobs_per_second": round(len(states) / seconds, 2),
        "cpu_seconds_per_job": round(used / len(states), 3),
        "met": set(states) == {"succeeded"},
    }


def stopping(folder: Path, flags: list[str], env: dict[str, str], _: int) -> Figures:
    """Time a cancellation in mid-slice, and the takeover from a worker that freezes."""
    design = write_example("resnet", folder / "resnet")
    env = env | {"FIFOFIT_CACHE_DIR": str(folder / "cache")}
    with Service(folder, *flags, "--concurrency", 2, env=env) as service:

        def started() -> tuple[str, psutil.Process]:
            id = service.client.submit(design).id
            until(lambda: (job := service.client.job(id)).progress and job.progress.done)
            return id, service.running("jobs.attempt")[0]

        id, attempt = started()
        family, begun = [attempt, *attempt.children(recursive=True)], time.monotonic()
        service.client.cancel(id)
        until(lambda: gone(family))
        cancel_seconds = time.monotonic() - begun

        id, attempt = started()
        attempt.parent().parent().suspend()  # its slot
        begun = time.monotonic()
        until(lambda: service.client.job(id).attempts == 2, pause=0.1)
        takeover_seconds = time.monotonic() - begun
        for slot in service.running("jobs.slot"):
            slot.resume()
    return {
        "cancel_seconds": round(cancel_seconds, 2),
        "takeover_seconds": round(takeover_seconds, 1),
        "met": cancel_seconds < 2 and takeover_seconds < 30,
    }


@contextlib.contextmanager
def backing(folder: Path, shared: bool) -> Iterator[tuple[list[str], dict[str, str]]]:
    if not shared:
        yield [], {}
        return
    with Postgres() as postgres, S3(folder / "s3") as s3:
        yield ["--database-url", postgres.new_database(), "--store", s3.url], s3.env


def main() -> None:
    measures = {measure.__name__: measure for measure in (upload, rate, stopping, polling, chaos)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(measures))
    parser.add_argument("--shared", action="store_true", help="use PostgreSQL and S3")
    parser.add_argument("--jobs", type=int, default=200, help="for chaos")
    arguments = parser.parse_args()
    met = True
    for name in arguments.names:
        with (
            tempfile.TemporaryDirectory() as folder,
            backing(Path(folder), arguments.shared) as (flags, env),
        ):
            figures = measures[name](Path(folder), flags, env, arguments.jobs)
        print(json.dumps({"name": name, "shared": arguments.shared, **figures}), flush=True)
        met = met and bool(figures["met"])
    sys.exit(not met)


if __name__ == "__main__":
    main()
