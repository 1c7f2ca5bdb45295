"""The names, fingerprints and summaries of a batch."""

import csv
import io
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fifofit import DesignError
from fifofit.host import fingerprint
from fifofit.progress import Monitor
from fifofit_service.batch.names import name_designs
from fifofit_service.batch.results import Results
from fifofit_service.batch.summary import Outcome, as_csv, as_junit
from support.reports import chain_report

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize(
    "names",
    [
        {"a.zip": "a", "x/b.tar.gz": "b", "c": "c"},
        {"one/out": "one-out", "two/out": "two-out", "other": "other"},
        {"p/build/out": "p-build-out", "q/build/out": "q-build-out"},
        {"x/Net.zip": "x-Net", "y/net.zip": "y-net"},
        {"a.tar": "a", "a.zip": "a-3", "a-2.zip": "a-2"},
    ],
)
def test_designs_get_distinct_names_in_any_order(names):
    paths = list(map(Path, names))
    expected = {name: Path(path) for path, name in names.items()}

    assert name_designs(paths) == name_designs(reversed(paths)) == expected


def test_a_folder_keeps_its_dots_and_a_design_given_twice_is_sized_once(tmp_path, monkeypatch):
    folder = tmp_path / "net_v1.2"
    folder.mkdir()
    monkeypatch.chdir(folder)

    assert name_designs([Path(), folder, Path("../net_v1.2")]) == {"net_v1.2": Path()}


def test_a_fingerprint_follows_sources_and_options_but_not_the_designs_place(tmp_path):
    def of(design, words=64):
        options = {"words": {"s_axis": words}, "top": "burst_chain"}
        return fingerprint(design, options | {"sources": ["*.v", "../lib/*.v"]}, Monitor())

    shutil.copytree(CASES / "burst_chain", tmp_path / "here/design")
    (tmp_path / "here/lib").mkdir()
    shutil.move(tmp_path / "here/design/nodes.v", tmp_path / "here/lib")
    moved = shutil.copytree(tmp_path / "here", tmp_path / "there") / "design"
    (moved / "notes.txt").write_text("not part of the design")
    first = of(tmp_path / "here/design")

    assert of(moved) == first
    assert of(moved, words=32) != first
    library = tmp_path / "there/lib/nodes.v"
    library.write_text(library.read_text().replace("endmodule", "wire spare;\nendmodule"))
    assert of(moved) != first


def test_only_a_whole_report_of_the_same_inputs_is_taken_up(tmp_path):
    results, report = Results(tmp_path), chain_report(["a"], curves=None)
    results.save("net", "inputs", report)

    assert results.load("net", "inputs") == report
    assert results.load("net", "other inputs") is None
    (tmp_path / "net.json").write_text("{")
    assert results.load("net", "inputs") is None


def test_names_stay_text_in_the_summaries():
    name = '=1+1,"<a>&\x1b'
    error = DesignError(code="syntax-error", cause="line one\n\x00line two")
    outcomes = [
        Outcome(name=name, path=Path("@x"), result=chain_report(["\x07"], verdict="deadlock")),
        Outcome(name="b", path=Path("b"), result=error),
    ]

    rows = list(csv.DictReader(io.StringIO(as_csv(outcomes).decode())))
    suite = ElementTree.fromstring(as_junit(outcomes))[0]

    assert [(row["name"], row["path"], row["status"]) for row in rows] == [
        ("'=1+1,\"<a>&\\x1b", "'@x", "1"),
        ("b", "b", "2"),
    ]
    assert [case.get("name") for case in suite] == ['=1+1,"<a>&\\x1b', "b"]
    assert [(case[0].tag, case[0].get("type")) for case in suite] == [
        ("failure", "deadlock"),
        ("error", "syntax-error"),
    ]
