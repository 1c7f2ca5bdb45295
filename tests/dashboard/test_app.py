"""The dashboard in Chromium, against a real service that needs a token."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support.service import CASES, Service, zipped

TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    (folder / "tokens").write_text(f"tester {TOKEN}\n")
    with Service(folder, "--tokens-file", folder / "tokens") as service:
        service.http.headers["Authorization"] = f"Bearer {TOKEN}"
        yield service


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


@pytest.fixture
def home(page, service):
    page.goto(service.url)
    sign_in(page, TOKEN)
    expect(page.get_by_role("heading", name="Jobs")).to_be_visible()
    return page


def drop(page, name, content):
    transfer = page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [name, list(content)],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})


def start(page, **fields):
    """Fill in the form and start the job. Return the job's route."""
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("button", name="Start").click()
    page.wait_for_url(re.compile("#/jobs/"))
    return f"/v1/jobs/{page.url.rpartition('/')[2]}"


def ended(page):
    """Wait for the job to end, and return the state or verdict shown."""
    expect(page.get_by_role("button", name="Delete")).to_be_visible()
    return page.get_by_role("status").text_content()


def figure(page, name):
    term = page.locator("dt", has_text=re.compile(f"^{name}$"))
    return " ".join(term.locator("+ dd").inner_text().split())


def test_a_dropped_design_is_sized_and_its_view_agrees_with_the_json(home, service):
    drop(home, "chain.zip", zipped(CASES / "burst_chain"))
    job = start(home, top="burst_chain", words="s_axis = 64", min_depth="2")

    assert ended(home) == "Proven"
    report = service.http.get(f"{job}/result").json()
    assert figure(home, "Interval") == f"{report['interval_cycles']} cycles a frame"
    assert figure(home, "FIFO storage") == f"0 → {report['total_bits'] // 8} bytes"
    assert figure(home, "Slowest node") == report["slowest_node"]
    rows = home.get_by_role("table", name="Edges").locator("tbody tr")
    shown = ("source", "target", "width_bits", "words_per_frame", "phase_shift_cycles")
    assert [row.locator("td").all_text_contents()[:7] for row in rows.all()] == [
        [*(str(edge[field]) for field in shown), "wire", str(edge["depth"])]
        for edge in report["edges"]
    ]

    index = min((1, 2), key=lambda i: report["edges"][i]["depth"])  # not the one shown at first
    edge = report["edges"][index]
    with home.expect_response(f"**/curves/{index}") as response:
        rows.nth(index).click()
    plot = response.value.json()
    chart = home.get_by_role("figure", name=f"reads of {edge['source']} → {edge['target']}")
    expect(chart.locator("canvas")).to_be_visible()
    assert figure(home, "Depth") == f"{edge['depth']} was wire"
    assert figure(home, "Phase shift") == f"{edge['phase_shift_cycles']} cycles"
    assert plot["peak_words"] == edge["phase_shift_depth"]
    chart.locator(".u-over").hover()
    expect(chart.locator(".u-value").first).to_have_text(re.compile(r"\d"))
    cycle, written, read = (int(text) for text in chart.locator(".u-value").all_inner_texts()[:3])
    sample = plot["cycles"].index(cycle)
    assert (written, read) == (plot["writes"][sample], plot["reads"][sample])
    most = max(plot["occupancy"]["high_words"])
    expect(home.get_by_text(f"at most {most} of {edge['depth']} words")).to_be_visible()

    for form in service.http.get(f"{job}/exports").json()["formats"]:
        with home.expect_download() as download:
            home.get_by_role("button", name=form["summary"]).click()
        exported = service.http.get(f"{job}/exports/{form['name']}").content
        assert download.value.path().read_bytes() == exported
    with home.expect_download() as download:
        home.get_by_role("button", name="report.html").click()
    assert edge["source"] in download.value.path().read_text()
    assert service.http.get(f"{job}/curves/4").json()["code"] == "no-such-edge"


def test_a_node_and_a_folder_named_like_script_tags_run_nothing(home, tmp_path):
    node, folder = "<script>window.ran=1</script>", "<img src=x onerror=window.ran=1>"
    design = shutil.copytree(CASES / "burst_chain", tmp_path / folder)
    top = design / "burst_chain.v"
    top.write_text(re.sub(r" b ?\(", lambda _: f" \\{node} (", top.read_text(), count=1))

    home.locator("[webkitdirectory]").set_input_files(design)
    start(home, top="burst_chain", words="s_axis=64", min_depth="2")

    assert ended(home) == "Proven"
    expect(home.get_by_role("table", name="Edges")).to_contain_text(node)
    expect(home.get_by_role("heading", level=1)).to_have_text(folder)
    assert home.locator("img, #app script").count() == 0
    home.get_by_role("link", name="All jobs").click()
    expect(home.get_by_role("link", name=folder)).to_be_visible()
    assert home.evaluate("window.ran") is None


def test_a_failed_job_shows_its_cause_and_log_and_can_be_put_right(home, service):
    drop(home, "residual.zip", zipped(CASES / "residual"))
    job = start(home, top="residual")

    assert ended(home) == "Failed"
    error = service.http.get(job).json()["error"]
    for part in ("cause", "remedy"):
        expect(home.get_by_role("alert")).to_contain_text(error[part].replace("`", ""))
    expect(home.get_by_label("Log", exact=True)).to_contain_text(error["code"])

    home.get_by_role("button", name="Change options").click()
    expect(home.get_by_label("Top module")).to_have_value("residual")
    home.get_by_label("Words per frame").fill("s_axis=1,200")
    home.get_by_role("button", name="Start").click()
    expect(home.get_by_role("alert")).to_contain_text("is not a port and a count")
    home.get_by_label("Task").select_option("check")
    start(home, words="s_axis=120")

    assert ended(home) == "Deadlock"
    expect(home.locator(".link.full")).to_have_count(1)


def test_an_example_starts_with_one_click_and_is_cancelled_from_the_list(home, service):
    home.get_by_role("button", name="Run resnet").click()
    home.get_by_role("link", name="All jobs").click()
    home.get_by_role("button", name="Cancel resnet").click()

    jobs = home.get_by_role("list", name="Jobs").get_by_role("listitem")
    expect(jobs.first).to_contain_text("Cancelled")
    home.get_by_label("Filter by state").select_option("running")
    expect(home.get_by_text("No job matches.")).to_be_visible()
    home.get_by_label("Filter by state").select_option("cancelled")
    expect(jobs).to_have_count(1)
    home.get_by_label("Filter by name").fill("no such name")
    expect(jobs).to_have_count(0)


def test_a_wrong_token_is_told_and_the_data_routes_need_one(page, service):
    page.goto(service.url)
    sign_in(page, "not-the-token-of-anybody")

    expect(page.get_by_role("alert")).to_contain_text("does not know that token")
    for route in ("dashboard/examples/mlp", f"v1/jobs/{'0' * 32}/curves/0"):
        assert page.request.get(f"{service.url}/{route}").status == 401
