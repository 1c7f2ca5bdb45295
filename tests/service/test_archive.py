import io
import tarfile
import zipfile

import pytest
import zstandard

from fifofit import DesignError
from fifofit.readers.archive import digest, unpack

FILES = {"top.v": b"module top; endmodule\n", "lib/a.v": b"module a; endmodule\n"}


def write_tar(path, entries, compression=""):
    """Entries are name: bytes, or name: (tar type, link target)."""
    with tarfile.open(path, f"w:{compression}") as tar:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                info.type, info.linkname = content
                tar.addfile(info)
            else:
                info.size = len(content)
                tar.addfile(info, io.BytesIO(content))
    return path


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in entries.items():
            zipped.writestr(name, content)
    return path


def write(path, entries, form):
    if form == "zip":
        return write_zip(path, entries)
    write_tar(path, entries, "" if form == "zst" else form)
    if form == "zst":
        path.write_bytes(zstandard.compress(path.read_bytes()))
    return path


def tree(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def refusal(archive, tmp_path, **limits):
    with pytest.raises(DesignError) as unpacking:
        unpack(archive, tmp_path / "out", **limits)
    with pytest.raises(DesignError) as hashing:
        digest(archive, **limits)
    assert hashing.value.code == unpacking.value.code
    return unpacking.value.code


@pytest.mark.parametrize("form", ["zip", "", "gz", "bz2", "xz", "zst"])
def test_format_is_told_by_content_and_wrappers_and_litter_go(tmp_path, form):
    entries = {f"./build/design/{name}": content for name, content in FILES.items()}
    litter = {"__MACOSX/build/._top.v": b"\0", "build/.DS_Store": b"\0", "build/._design": b"\0"}
    archive = write(tmp_path / "upload", entries | litter, form)

    assert tree(unpack(archive, tmp_path / "out")) == FILES
    assert digest(archive) == digest(write_zip(tmp_path / "b", dict(reversed(entries.items()))))


def test_digest_follows_names_and_content(tmp_path):
    forms = [{"a.v": b"1"}, {"a.v": b"2"}, {"b.v": b"1"}]
    assert len({digest(write_zip(tmp_path / "a", entries)) for entries in forms}) == 3


def test_windows_separators_make_folders(tmp_path):
    entries = {"d\\": b""} | {"d\\" + k.replace("/", "\\"): v for k, v in FILES.items()}
    assert tree(unpack(write_zip(tmp_path / "a", entries), tmp_path / "out")) == FILES


@pytest.mark.parametrize("form", ["zip", "gz"])
@pytest.mark.parametrize("name", ["../marker", "a/../../marker", "..\\marker", "{}/marker"])
def test_paths_cannot_lead_out(tmp_path, form, name):
    archive = write(tmp_path / "a", {name.format(tmp_path): b"x"}, form)
    assert refusal(archive, tmp_path) == "unsafe-archive"
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_links_cannot_lead_out(tmp_path, kind):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret").write_text("secret")
    entries = FILES | {
        "door": (kind, str(tmp_path / "outside")),
        "door/planted": b"x",
        "peek": (kind, "../outside/secret"),
        "here": (kind, "."),
        "up": (kind, "here/.."),
    }
    root = unpack(write_tar(tmp_path / "a", entries), tmp_path / "out")

    assert tree(root) == FILES | {"door/planted": b"x"}
    assert sorted(p.name for p in root.iterdir()) == ["door", "lib", "top.v"]
    assert tree(tmp_path / "outside") == {"secret": b"secret"}


@pytest.mark.parametrize("form", ["zip", "gz"])
@pytest.mark.parametrize(
    "names", [["x" * 300], ["é" * 130 + "/a.v"], ["a", "a.v", "a/b/c"], ["a/b", "a"], ["a/.."]]
)
def test_what_no_disk_could_hold_is_refused_on_arrival(tmp_path, form, names):
    archive = write(tmp_path / "a", dict.fromkeys(names, b"x"), form)
    with pytest.raises(DesignError, match="unsafe-archive"):
        digest(archive)


def test_a_link_to_an_impossible_name_is_dropped(tmp_path):
    archive = write_tar(tmp_path / "a", FILES | {"link": (tarfile.SYMTYPE, "x" * 300)})
    assert tree(unpack(archive, tmp_path / "out")) == FILES


def test_a_source_linked_from_outside_is_named(tmp_path):
    archive = write_tar(tmp_path / "a", {"top.v": (tarfile.SYMTYPE, "../top.v")})
    assert refusal(archive, tmp_path) == "unsafe-archive"


def test_links_inside_are_kept(tmp_path):
    links = {
        "again.v": (tarfile.SYMTYPE, "rtl/a.v"),
        "rtl": (tarfile.SYMTYPE, "lib"),
        "lib/hard.v": (tarfile.LNKTYPE, "top.v"),
    }
    root = unpack(write_tar(tmp_path / "a", links | FILES), tmp_path / "out")

    assert (root / "again.v").read_bytes() == FILES["lib/a.v"]
    assert (root / "rtl/hard.v").read_bytes() == FILES["top.v"]


@pytest.mark.parametrize("form", ["zip", "gz"])
def test_limits(tmp_path, form):
    archive = write(tmp_path / "a", {"a": bytes(600), "b": bytes(600)}, form)
    assert refusal(archive, tmp_path, max_bytes=1199) == "archive-too-large"
    assert refusal(archive, tmp_path, max_files=1) == "too-many-files"
    assert len(tree(unpack(archive, tmp_path / "ok", max_bytes=1200, max_files=2))) == 2


@pytest.mark.parametrize("form", ["zip", "", "gz", "xz", "zst"])
def test_a_cut_archive_is_refused(tmp_path, form):
    archive = write(tmp_path / "a", {"a.v": bytes(range(256)) * 40}, form)
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 3])
    assert refusal(archive, tmp_path) == "bad-archive"


@pytest.mark.parametrize("content", [b"", b"module top; endmodule\n" * 99, bytes(2048)])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "a.zip").write_bytes(content)
    assert refusal(tmp_path / "a.zip", tmp_path) == "bad-archive"


def test_a_huge_header_is_not_read_into_memory(tmp_path):
    archive = write_tar(tmp_path / "a", {"x" * (3 << 20): b""}, "gz")
    assert refusal(archive, tmp_path) == "bad-archive"
