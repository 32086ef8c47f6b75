"""Opens sweep reports in headless Chromium and uses them as a person would.

    /usr/bin/python3 testbenches/study/sweep/browser_check.py [--screenshot report.png]

Needs a built mxtc, and Debian's chromium, chromium-driver and python3-selenium.
"""

import argparse
import base64
import csv
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[3]
WIDTH = 1320


class ReportTest(unittest.TestCase):
    screenshot: Path | None = None

    def setUp(self) -> None:
        options = webdriver.ChromeOptions()
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        for flag in ("--headless", "--no-sandbox", "--hide-scrollbars", offline):
            options.add_argument(flag)
        self.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.addCleanup(self.browser.quit)
        self.browser.set_window_size(WIDTH, 2000)
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open_sweep(self, config: Path) -> list[dict[str, str]]:
        """Returns the rows of results.csv that have a result."""
        out = self.directory / config.stem
        command = [ROOT / "build/mxtc", "sweep", config, "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        self.browser.get((out / "report.html").as_uri())
        with (out / "results.csv").open(newline="") as file:
            return [row for row in csv.DictReader(file) if row["status"] == "ok"]

    def find(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> list[str]:
        return [found.text.replace("\u200b", "") for found in self.find(selector)]

    def test_every_shipped_sweep_draws_every_chart(self) -> None:
        for config in sorted((ROOT / "configs/sweeps").glob("*.yaml")):
            self.open_sweep(config)
            self.assertEqual(self.text("#limits h3"), ["Roofline", "Stalls by cause"])
            self.assertNotEqual(self.text("#costs h3"), [])
            marks = self.browser.execute_script(
                "return Object.values(Chart.instances).map((chart) => chart.getDatasetMeta(0)"
                ".data.filter((mark) => Number.isFinite(mark.x + mark.y)).length)"
            )
            self.assertEqual(len(marks), len(self.find("canvas")))
            self.assertGreater(min(marks), 0, config.name)
            self.assertIn("the limit", self.text("#point-words")[0])

    def test_the_table_sorts_and_selects(self) -> None:
        rows = self.open_sweep(ROOT / "configs/sweeps/lanes.yaml")
        if self.screenshot:
            self.save_charts(self.screenshot)
        at = self.text("#points th").index("cycles")
        cycles = sorted(int(row["cycles"]) for row in rows)
        for expected in (cycles[0], cycles[-1]):
            self.assertEqual(self.text("#points tbody tr:first-child td")[at], f"{expected:,}")
            self.find("#points th button")[at].click()
        self.find("#points tbody tr")[-1].click()
        self.assertIn("of the best", self.text("#point-title")[0])
        self.find("#show-best")[0].click()
        self.assertEqual(self.text("#point-title"), ["Best point"])
        self.find("#lean button")[0].click()
        self.assertIn("core.lanes.cols = 16", self.text("#point-keys span"))

    def test_a_click_on_a_mark_selects_its_point(self) -> None:
        self.open_sweep(ROOT / "configs/sweeps/tile.yaml")
        canvas = self.find("#keys canvas")[0]
        x, y = self.browser.execute_script(
            "const chart = Chart.getChart(arguments[0]), mark = chart.getDatasetMeta(0).data[0];"
            "return [mark.x - chart.width / 2, mark.y - chart.height / 2]",
            canvas,
        )
        ActionChains(self.browser).move_to_element_with_offset(canvas, x, y).click().perform()
        WebDriverWait(self.browser, 5).until(lambda _: "core.tile.m = 32" in self.text(".chips *"))

    def test_the_pareto_front_is_the_points_that_none_dominates(self) -> None:
        rows = self.open_sweep(ROOT / "configs/sweeps/lanes.yaml")
        pairs = {(float(row["pj_per_mac"]), float(row["tflops"])) for row in rows}
        front = [
            [cost, speed]
            for cost, speed in sorted(pairs)
            if sum(other <= cost and faster >= speed for other, faster in pairs) == 1
        ]
        drawn = self.browser.execute_script(
            "return Chart.getChart(document.querySelector('[aria-label^=Energy]'))"
            ".data.datasets[0].data.map(({x, y}) => [x, y])"
        )
        self.assertEqual(drawn, front)

    def test_names_stay_text_and_impossible_points_give_their_reason(self) -> None:
        name = "</script><!--<img src=x onerror=alert(1)>"
        config = self.directory / "names.yaml"
        workload = {"layers": [{"name": name, "m": 64, "n": 64, "k": 64}]}
        config.write_text(json.dumps({"workload": workload, "sweep": {"core.tile.m": [32, name]}}))
        self.open_sweep(config)
        self.assertEqual(self.text("#layers td")[0], name)
        self.assertEqual(self.text("#refused td")[:2], [name, "impossible"])
        self.assertEqual(self.find("img"), [])

    def save_charts(self, file: Path) -> None:
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": self.find("#costs")[0].rect["y"]}
        shot = self.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip | {"scale": 1}})
        file.write_bytes(base64.b64decode(shot["data"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, help="save the top of one report as a PNG")
    arguments, rest = parser.parse_known_args()
    ReportTest.screenshot = arguments.screenshot
    unittest.main(argv=[parser.prog, *rest])
