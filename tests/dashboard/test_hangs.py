"""What the result page says of `any_stalls`."""

import pytest
from playwright.sync_api import expect

from fifofit.report import Hang, Obstacle, RingEdge
from fifofit_service.dashboard.page import result_page
from support.reports import chain_report

RING = [RingEdge(source="a.out", target="b.in", state="full", depth=3)]
HANG = Hang(
    cycle=9, ring=RING, stalls={"m_axis": [(3, 1200)]}, frames=2, missing_words={"m_axis": 1}
)
OBSTACLE = Obstacle(nodes=["a"], text="Too many states.")


@pytest.mark.parametrize(
    ("fields", "texts"),
    [
        ({"any_stalls": "proven"}, ["Proven not to hang"]),
        ({"any_stalls": "unknown", "obstacles": [OBSTACLE]}, ["Unknown. a: Too many states."]),
        (
            {"any_stalls": "refuted", "hang": HANG},
            ["m_axis stalls from cycle 3 for 1,200", "stays 1 word short", "Stuck from cycle 9"],
        ),
    ],
)
def test_the_answer_is_shown_with_its_grounds(page, tmp_path, fields, texts):
    file = tmp_path / "report.html"
    file.write_text(result_page(chain_report(["a", "b"], **fields), tmp_path, {}), encoding="utf-8")
    page.goto(file.as_uri())

    for text in ("Any stalls", *texts):
        expect(page.get_by_text(text).first).to_be_visible(timeout=20_000)
