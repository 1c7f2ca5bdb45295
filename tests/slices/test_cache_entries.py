import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import fifofit
from fifofit.host import Cache, Host
from fifofit.toolchain.cache import key_of
from fifofit.toolchain.cores import quota_cores
from support.graphs import chain

KEY, FILES = key_of("a"), {"model.so": b"0123456789" * 50, "notes": b"n"}
DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "deleted": lambda path: path.unlink(),
}


class Shared(dict):
    fetch, publish = dict.get, dict.__setitem__


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["model.so", "notes", "SHA256SUMS"])
def test_damaged_entry_is_absent_until_it_is_put_again(tmp_path, name, damage):
    cache = Cache(folder=tmp_path)
    cache.put(KEY, FILES)
    DAMAGE[damage](*tmp_path.rglob(name))

    assert cache.get(KEY, "model.so") is None
    cache.put(KEY, FILES)
    assert cache.get(KEY, "model.so") == FILES["model.so"]


def test_no_damage_to_a_shared_entry_reaches_a_job(tmp_path):
    Cache(folder=tmp_path / "first", remote=(shared := Shared())).put(KEY, FILES)
    whole, rng, found = shared[KEY], random.Random(1), set()
    for index in range(0, len(whole), 3):
        flipped = bytearray(whole)
        flipped[index] ^= rng.randrange(1, 256)
        for kind, content in enumerate([whole[:index], bytes(flipped)]):
            cache = Cache(folder=tmp_path / f"{index}-{kind}", remote=Shared({KEY: content}))
            found.add(cache.get(KEY, "model.so"))

    assert found == {None, FILES["model.so"]}  # a changed date, say, does no harm


def test_damaged_entry_is_mended_from_the_shared_one(tmp_path):
    Cache(folder=tmp_path, remote=(shared := Shared())).put(KEY, FILES)
    DAMAGE["cut short"](*tmp_path.rglob("model.so"))

    assert Cache(folder=tmp_path, remote=shared).get(KEY, "model.so") == FILES["model.so"]
    assert Cache(folder=tmp_path).get(KEY, "model.so") == FILES["model.so"]


def test_jobs_may_put_one_entry_at_once(tmp_path):
    cache = Cache(folder=tmp_path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: cache.put(KEY, FILES), range(100)))

    assert cache.get(KEY, "notes") == b"n"


def test_longest_unused_entries_of_all_partitions_go_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("FIFOFIT_CACHE_SIZE", "200kB")
    ours, theirs = Cache(folder=tmp_path), Cache(folder=tmp_path, partition="them")
    (foreign := tmp_path / "ab" / "thesis.tex").parent.mkdir()
    foreign.touch()
    ours.put(KEY, FILES)
    for index in range(60):
        [ours, theirs][index % 2].put(key_of(str(index)), {"model.so": bytes(10_000)})
        os.utime(*tmp_path.rglob(key_of(str(index))), (index, index))
        assert ours.get(KEY, "notes")
        assert sum(p.stat().st_size for p in tmp_path.rglob("*") if p.is_file()) <= 200_000

    assert theirs.get(key_of("59"), "model.so") and foreign.exists()
    assert not ours.get(key_of("59"), "model.so") and not theirs.get(key_of("1"), "model.so")


def test_sizing_rebuilds_what_was_cut_short(tmp_path):
    design = chain(4, ("pipe", {})).write(tmp_path / "design")
    with Host(cache=Cache(folder=tmp_path / "cache")).active():
        first = fifofit.size(design)
        for path in (tmp_path / "cache").glob("*/*/[a-z]*"):
            os.truncate(path, path.stat().st_size // 2)
        second, third = fifofit.size(design), fifofit.size(design)

    assert first.model_dump() == second.model_dump() == third.model_dump()
    assert second.stats.slices_made == first.stats.slices_made > 0
    assert (third.stats.slices_made, third.stats.models_compiled) == (0, 0)


V1 = "4:memory:/other\n2:cpu,cpuacct:/docker/abc\n0::/\n"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "max 100000\n"}, None),
        ("0::/a/b\n", {"a/cpu.max": "300000 100000\n", "a/b/cpu.max": "800000 100000\n"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "25000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        (V1, {"cpu/docker/cpu.cfs_quota_us": "400\n", "cpu/docker/cpu.cfs_period_us": "100\n"}, 4),
        ("", {}, None),
    ],
)
def test_container_quota_is_read_as_whole_cores(tmp_path, membership, files, expected):
    named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (named | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert quota_cores(tmp_path) == expected


def test_quota_bounds_the_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    for quota, expected in ((3, 3), (100, 64), (None, 64)):
        monkeypatch.setattr("fifofit.toolchain.cores.quota_cores", lambda quota=quota: quota)
        assert fifofit.host.cores() == expected
