"""Nothing accepted is lost. A job is held at a known point by suspending its process."""

import contextlib
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.servers import S3
from support.service import Service, Worker, case
from support.waiting import gone, until

DESIGN, OPTIONS, EXPECTED = case("burst_chain")


@pytest.fixture(autouse=True)
def _slow_start(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "support/slow_start"))


def submit(service, **options):
    return service.client.submit(DESIGN, **OPTIONS, **options).id


def hold(worker, count=1):
    """Wait until a worker runs `count` jobs, and return their suspended processes."""
    held = set()

    def enough():
        for process in set(worker.running("jobs.attempt")) - held:
            process.suspend()
            held.add(process)
        return len(held) >= count

    until(enough, pause=0.05)
    return list(held)


def assert_ends_once(id, service, *workers, attempts):
    job = service.client.wait(id)
    assert (job.state, job.error, job.attempts) == ("succeeded", None, attempts)
    edges = service.client.result(id).edges
    assert {f"{e.source}>{e.target}": e.depth for e in edges} == EXPECTED["depths"]

    def endings():
        events = [event for one in (service, *workers) for event in one.events("job ended")]
        return [event for event in events if event["job"] == id]

    assert len(until(endings)) == 1


@contextlib.contextmanager
def sqlite_locked(service):
    with contextlib.closing(sqlite3.connect(service.data / "jobs.sqlite", 120)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def test_a_waiting_client_is_told_the_stage_of_a_running_job(tmp_path):
    with Service(tmp_path) as service:
        id = submit(service)
        held, stages = hold(service), []

        def on_progress(progress):
            stages.append(progress.stage)
            if held:
                held.pop().resume()

        assert service.client.wait(id, on_progress).state == "succeeded"
        assert stages[0] == "read"


def test_jobs_survive_the_killing_of_the_server(tmp_path, database):
    with Service(tmp_path, *database) as service, ThreadPoolExecutor(1) as pool:
        running, waiting = submit(service), submit(service, seed=1)
        hold(service)
        patient = pool.submit(service.client.wait, running)
        service.kill()
        service.start()

        assert patient.result().state == "succeeded"
        assert_ends_once(running, service, attempts=2)
        assert_ends_once(waiting, service, attempts=1)
        until(lambda: len(list((service.data / "scratch").iterdir())) == 2)  # the API and its slot


def test_a_job_survives_its_worker_but_not_every_time(tmp_path, database):
    with Service(tmp_path, *database, "--max-attempts", 2) as service:
        deadly = submit(service)
        for victim in ("jobs.attempt", "jobs.slot"):
            held = hold(service)
            service.running(victim)[0].kill()
            until(lambda held=held: gone(held))
        job = service.client.wait(deadly)
        assert (job.state, job.attempts, job.error.code) == ("failed", 2, "worker-lost")
        assert service.http.get(f"/v1/jobs/{deadly}/result").status_code == 409

        unlucky = submit(service)
        hold(service)
        service.running("jobs.slot")[0].kill()
        assert_ends_once(unlucky, service, attempts=2)


def test_a_silent_worker_is_taken_over_and_cannot_end_the_job_again(tmp_path, database):
    with Service(tmp_path, *database) as service:
        id = submit(service)
        [attempt], [slot] = hold(service), service.running("jobs.slot")
        with contextlib.nullcontext() if database else sqlite_locked(service):  # not in a write
            slot.suspend()
        attempt.resume()
        until(lambda: gone([attempt]), pause=0.1)  # its result is ready to be reported

        with Worker(tmp_path, *database, "--takeover-seconds", 3) as other:
            ended = service.client.wait(id)
            slot.resume()
            until(lambda: gone([slot]))

            assert_ends_once(id, service, other, attempts=ended.attempts)
            assert ended.attempts > 1 and other.events("job ended")
            assert service.client.job(id) == ended


def test_cancelling_or_deleting_stops_the_job_and_frees_its_worker(tmp_path, database):
    with Service(tmp_path, *database) as service:
        for stop in (service.client.cancel, service.client.delete):
            id = submit(service)
            [attempt] = until(lambda: service.running("jobs.attempt"))
            family = [attempt, *until(lambda a=attempt: a.children(recursive=True)[1:])]
            for process in family:
                process.suspend()
            stop(id)
            until(lambda family=family: gone(family))

        assert [job.state for job in service.client.jobs()] == ["cancelled"]
        assert_ends_once(submit(service), service, attempts=1)
        assert len(service.events("worker ready")) == 1


def test_a_graceful_stop_ends_what_it_can_and_hands_back_the_rest(tmp_path, database):
    flags = [*database, "--grace-seconds", 0]
    with Service(tmp_path, *flags) as service, ThreadPoolExecutor(1) as pool:
        id = submit(service)
        held = hold(service)
        poll = pool.submit(service.http.get, f"/v1/jobs/{id}?wait=300")
        time.sleep(0.2)
        assert service.stop() == 0
        assert gone(held)
        assert poll.exception() or poll.result().status_code == 200
        assert not list((service.data / "scratch").iterdir())

        service.argv += ["--grace-seconds", 300, "--concurrency", 0]
        service.start()
        assert (service.client.job(id).state, service.client.job(id).attempts) == ("queued", 0)
        with Worker(tmp_path, *database, "--grace-seconds", 300) as worker:
            [attempt] = hold(worker)
            later = submit(service, seed=1)
            worker.process.terminate()
            until(lambda: worker.events("worker stopping"))
            attempt.resume()
            assert worker.stop() == 0
        assert_ends_once(id, service, worker, attempts=1)
        assert service.client.job(later).state == "queued"


def test_jobs_survive_a_crash_of_postgresql(tmp_path, postgres):
    with Service(tmp_path, "--database-url", postgres.new_database()) as service:
        running, waiting = submit(service), submit(service, seed=1)
        [attempt] = hold(service)
        postgres.crash()
        try:
            attempt.resume()
            until(lambda: service.events("database unavailable"), pause=0.1)  # to store the result
            away = service.http.get(f"/v1/jobs/{running}")
            assert (away.status_code, away.json()["code"]) == (503, "database-unavailable")
            assert service.http.get("/readyz").status_code == 503
            assert service.http.get("/healthz").status_code == 200
        finally:
            postgres.start()

        assert_ends_once(running, service, attempts=1)
        assert_ends_once(waiting, service, attempts=1)


def test_a_job_outlasts_a_locked_sqlite_which_can_still_be_read(tmp_path):
    with Service(tmp_path) as service:
        id = submit(service)
        [attempt] = hold(service)
        with sqlite_locked(service):
            attempt.resume()
            until(lambda: gone([attempt]), pause=0.1)
            assert service.client.job(id).state == "running"
        assert_ends_once(id, service, attempts=1)


def test_each_worker_has_its_own_concurrency(tmp_path, postgres):
    shared = ["--database-url", postgres.new_database(), "--store", tmp_path / "store"]
    with (
        Worker(tmp_path / "large", *shared, "--concurrency", 2) as large,
        Service(tmp_path / "small", *shared) as small,
    ):
        until(lambda: len(large.events("worker ready") + small.events("worker ready")) == 3)
        with ThreadPoolExecutor(2) as pool:
            holding = [pool.submit(hold, large, 2), pool.submit(hold, small, 1)]
            for seed in range(4):
                submit(small, seed=seed)
            assert [len(future.result()) for future in holding] == [2, 1]
        time.sleep(1)  # several polls of the queue
        assert sorted(job.state for job in small.client.jobs()) == ["queued", *["running"] * 3]


def test_machines_share_uploads_results_and_slices_through_s3(tmp_path, postgres):
    with S3(tmp_path / "s3") as s3:
        shared = ["--database-url", postgres.new_database(), "--store", s3.url]

        def machine(name):
            env = s3.env | {"FIFOFIT_CACHE_DIR": tmp_path / name / "cache"}
            return Worker(tmp_path / name, *shared, env=env)

        with Service(tmp_path / "api", *shared, "--concurrency", 0, env=s3.env) as service:
            with machine("first") as first:
                assert_ends_once(cold := submit(service), service, first, attempts=1)
            assert "made 0 slices" not in service.client.log(cold)

            with machine("second") as second:
                assert_ends_once(warm := submit(service, seed=1), service, second, attempts=1)
                assert "made 0 slices" in service.client.log(warm)
                assert service.client.submit(DESIGN, **OPTIONS).reused

                interrupted = submit(service, seed=2)
                [attempt] = hold(second)
                s3.crash()
                attempt.resume()
                assert service.http.get(f"/v1/jobs/{cold}/result").status_code == 503
                until(lambda: second.events("store unavailable"), pause=0.1)
                s3.start()
                assert_ends_once(interrupted, service, second, attempts=1)

            assert (s3.objects / "jobs" / cold / "design").exists()
            service.client.delete(cold)
            assert not [path for path in (s3.objects / "jobs" / cold).rglob("*") if path.is_file()]
            assert not (service.data / "store").exists()


def test_a_worker_with_another_store_says_so(tmp_path, postgres):
    shared = ["--database-url", postgres.new_database()]
    api = Service(tmp_path / "a", *shared, "--concurrency", 0)
    with api as service, Worker(tmp_path / "b", *shared):
        assert service.client.wait(submit(service)).error.code == "upload-missing"


@pytest.mark.parametrize("flags", [("--job-seconds", 1), ("--job-memory", "10MB")])
def test_a_job_is_stopped_at_a_limit(tmp_path, flags):
    cold = {"FIFOFIT_CACHE_DIR": tmp_path / "cache"}  # or no tool would run
    with Service(tmp_path, *flags, env=cold) as service:
        id = submit(service)
        if "--job-seconds" in flags:
            until(lambda: service.client.job(id).started_at)
            for process in service.running("jobs.attempt"):
                process.suspend()
        error = service.client.wait(id).error
        assert error.code == "limit-exceeded" and flags[0] in error.remedy
