"""The page that `--html` writes, opened from a file in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from fifofit import EdgeDepth, Report
from fifofit.report import Deadlock, FrontierPoint, RingEdge
from fifofit.resources import Resources
from fifofit_service.dashboard.page import result_page
from support.reports import chain_report

HOSTILE = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror='window.ran=1'>",
    '"><!--<script>$data${data}',
    "__proto__",
]


@pytest.fixture
def show(page, tmp_path):
    def show(report):
        file = tmp_path / "report.html"
        file.write_text(result_page(report, tmp_path / "gone", {}), encoding="utf-8")
        page.goto(file.as_uri())
        expect(page.get_by_role("heading", name="Dataflow")).to_be_visible()

    return show


def column(page, title):
    table = page.get_by_role("table", name="Edges")
    index = table.locator("th").all_text_contents().index(title)
    return table.locator(f"td:nth-child({index + 1})").all_text_contents()


def test_names_like_script_tags_are_shown_and_run_nothing(page, show):
    show(chain_report(HOSTILE, top=HOSTILE[0], warnings=HOSTILE[:2], fifo=HOSTILE[1]))

    assert page.get_by_role("heading", level=1).text_content() == HOSTILE[0]
    assert column(page, "To") == [*(f"{name}.in" for name in HOSTILE), "m_axis"]
    assert page.locator(".box:not(.port) title").all_text_contents() == HOSTILE
    assert page.locator("img, #app script").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_deadlocks_ring_is_marked_and_its_cure_is_the_edge_shown(page, show):
    ring = [
        RingEdge(source="a.out", target="b.in", state="full", depth=3),
        RingEdge(source="b.out", target="c.in", state="empty", depth=4),
    ]
    show(
        chain_report(
            ["a", "b", "c"],
            verdict="deadlock",
            interval_cycles=None,
            latency_cycles=None,
            deadlock=Deadlock(cycle=1234, ring=ring),
            cure=[EdgeDepth(source="a.out", target="b.in", depth=37)],
        )
    )

    assert page.locator(".link.full").all_text_contents() == ["64 → 3 full"]
    assert page.locator(".link.empty").all_text_contents() == ["64 → 4 empty"]
    expect(page.get_by_role("heading", name="Stuck from cycle 1,234")).to_be_visible()
    expect(page.get_by_role("list", name="Cure")).to_contain_text("needs 37, has 3")
    expect(page.get_by_role("combobox", name="Edge")).to_have_value("1")


def test_the_keyboard_sorts_the_table_walks_the_graph_and_zooms(page, show):
    show(chain_report(["n9", "n10", "n1"]))

    page.get_by_role("table", name="Edges").get_by_role("button", name="From").press("Enter")
    expect(page.get_by_role("columnheader", name="From")).to_have_attribute(
        "aria-sort", "ascending"
    )
    assert column(page, "From") == ["n1.out", "n9.out", "n10.out", "s_axis"]

    page.get_by_role("button", name="Fit width").focus()
    for key in ("Tab", "Home", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("figure", name="reads of n9.out → n10.in")).to_be_visible()

    page.get_by_role("button", name="Zoom in on the widest gap").press("Enter")
    expect(page.get_by_role("button", name="Reset")).to_be_enabled()


def test_the_frontier_is_drawn_and_the_report_can_be_saved(page, show):
    frontier = [
        FrontierPoint(
            interval_cycles=interval,
            latency_cycles=7,
            total_bits=bits,
            resources=Resources(),
            verdict="proven",
            depths=[2, 2],
        )
        for interval, bits in ((990, 800), (1200, 32))
    ]
    report = chain_report(["a"], frontier=frontier)
    show(report)

    with page.expect_download() as download:
        page.get_by_role("button", name="report.json").click()

    assert json.loads(download.value.path().read_text()) == report.model_dump(mode="json")
    expect(page.get_by_role("figure", name="Least storage").locator("canvas")).to_be_visible()
    expect(page.get_by_role("table", name="Frontier").get_by_role("row")).to_have_count(3)


def test_a_report_without_curves_fits_a_dark_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    report = chain_report(["StreamingDataflowPartition_1_StreamingDataWidthConverter_rtl_10"])

    show(Report.model_validate_json(report.model_dump_json()))

    expect(page.get_by_text("This result has no curves.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_report_is_there_as_text_where_scripts_are_forbidden(browser, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(result_page(chain_report(["<b>a"]), tmp_path / "gone", {}), encoding="utf-8")

    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        assert "<b>a (990 cycles)" in page.locator("body").inner_text()
