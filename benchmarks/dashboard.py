"""Opens a made-up result of 660 nodes in Chromium, and prints the CPU time of the page's thread.

python benchmarks/dashboard.py
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from fifofit_service.dashboard.page import result_page

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.reports import skips

PANNED_FRAMES, CHOICES = 120, 10
PAN = """async frames => {
  const frame = document.querySelector(".frame");
  for (let i = 0; i < frames; i++) {
    frame.scrollTop -= 40;
    await new Promise(requestAnimationFrame);
  }
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        file = Path(scratch) / "result.html"
        file.write_text(result_page(skips(165), file.with_name("none"), {}), encoding="utf-8")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1024, "height": 768})
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent_ms() -> float:
            page.wait_for_timeout(500)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto(file.as_uri())
        page.locator(".strip").first.wait_for(state="attached")
        opened = spent_ms()
        page.evaluate(PAN, PANNED_FRAMES)
        panned = spent_ms()
        for index in range(CHOICES):
            page.select_option("#edge select", str(80 * index))
        chosen = spent_ms()
    print(f"Opening: {opened:,.0f} ms")
    print(f"Panning: {(panned - opened) / PANNED_FRAMES:.1f} ms a frame")
    print(f"Choosing an edge: {(chosen - panned) / CHOICES:.0f} ms")


if __name__ == "__main__":
    main()
