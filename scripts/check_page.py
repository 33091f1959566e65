"""Drives the HTML report in Chromium, by keyboard, and saves screenshots.

Usage: check_page.py TESTAUDIT FOLDER SCREENSHOTS
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

DATA = re.compile(r'(?<=<script id="data" type="application/json">).*?(?=</script>)', re.DOTALL)
MARKUP = "</script><img src=x onerror=alert(1)><!--"
PAGE_ROWS = 100


def write_report(testaudit: str, folder: Path, page_file: Path) -> None:
    command = [testaudit, str(folder), "--root", str(folder), "--no-cache", "--fail-on=never", "--format=html"]
    page_file.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def open_tab(page: Page, steps: int) -> Locator:
    page.get_by_role("tab", selected=True).press("Home")
    for _ in range(steps):
        page.keyboard.press("ArrowRight")
    return page.get_by_role("tabpanel")


def check_summary(page: Page, screenshots: Path) -> None:
    expect(page.get_by_role("heading", name=re.compile("By language|By project"))).to_have_count(2)
    page.screenshot(path=screenshots / "summary.png")
    language = page.locator(".chart button").first
    name = language.inner_text()
    language.press("Enter")
    menu = page.get_by_role("tabpanel").get_by_label("language")
    expect(menu).to_have_value(name)
    page.reload()


def check_findings(page: Page, screenshots: Path) -> None:
    panel = open_tab(page, 1)
    for rule in ["duplicate-test", "parameterization-candidate"]:
        panel.get_by_label("rule").select_option(rule)
        panel.locator("summary").first.press("Enter")
        left, right = panel.locator(".pair pre").first, panel.locator(".pair pre").last
        boxes = [side.bounding_box() for side in (left, right)]
        assert boxes[0] and boxes[1] and boxes[0]["y"] == boxes[1]["y"] and boxes[0]["x"] < boxes[1]["x"], boxes
        expect(panel.locator(".pair mark").first).to_be_visible()
        page.screenshot(path=screenshots / f"{rule}.png")
    expect(panel.get_by_role("heading", name="Proposed table")).to_be_visible()
    panel.get_by_label("Search").fill("no such finding")
    expect(panel.get_by_role("status")).to_contain_text("0 of")


def check_grid(page: Page, screenshots: Path) -> None:
    panel = open_tab(page, 2)
    for descending in (False, True):
        panel.get_by_role("button", name="Tests").press("Enter")
        counts = [int(text) for text in panel.locator(".grid > tbody td:nth-child(3)").all_inner_texts()]
        assert len(set(counts)) > 1 and counts == sorted(counts, reverse=descending), counts
    panel.get_by_label("verdict").select_option("SHALLOW")
    expect(panel.locator(".grid td:last-child .PASS")).to_have_count(0)
    panel.get_by_role("button", name="BVA").press("Enter")
    panel.locator("button[aria-expanded]").first.press("Enter")
    expect(panel.locator(".number-line .bound.missed").first).to_be_attached()
    page.screenshot(path=screenshots / "coverage.png")


def check_themes(page: Page, screenshots: Path) -> None:
    light, dark = "rgb(246, 247, 249)", "rgb(18, 21, 26)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.screenshot(path=screenshots / "dark.png")
    page.get_by_role("button", name="Light / dark").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", light)


def check_crowd(page: Page, page_file: Path) -> None:
    """Ten thousand findings, made by repeating the real ones, are drawn a page at a time."""

    def multiply(match: re.Match[str]) -> str:
        data = json.loads(match[0])
        for name in ("findings", "entry_points"):
            data[name] = [data[name][index % len(data[name])] for index in range(10_000)]
        return json.dumps(data).replace("<", "\\u003c")

    page_file.write_text(DATA.sub(multiply, page_file.read_text(encoding="utf-8"), count=1), encoding="utf-8")
    started = time.monotonic()
    page.goto(page_file.as_uri())
    panel = open_tab(page, 1)
    expect(panel.get_by_role("status")).to_have_text("10,000 of 10,000")
    print(f"10,000 findings and 10,000 entry points opened in {time.monotonic() - started:.1f} s")
    expect(panel.locator(".finding")).to_have_count(PAGE_ROWS)
    panel.get_by_role("button", name="Show more").press("Enter")
    expect(panel.locator(".finding > summary").nth(PAGE_ROWS)).to_be_focused()


def check_markup_stays_text(page: Page, testaudit: str, scratch: Path) -> None:
    project = scratch / "markup"
    project.mkdir()
    test = f"it({json.dumps(MARKUP)}, () => {{ expect(render({json.dumps(MARKUP)})).toBe(1); }});\n"
    (project / "<b>.test.js").write_text("import { render } from 'renderer';\n" + test * 2)
    write_report(testaudit, project, scratch / "markup.html")
    page.goto((scratch / "markup.html").as_uri())
    panel = open_tab(page, 1)
    panel.locator("summary").first.press("Enter")
    expect(panel.locator("pre").first).to_contain_text(MARKUP)
    expect(panel.locator("summary .place").first).to_contain_text("<b>.test.js")
    expect(page.locator("img")).to_have_count(0)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    testaudit, folder, screenshots = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        page_file = Path(scratch, "report.html")
        write_report(testaudit, folder, page_file)
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1100, "height": 760}, offline=True)
        problems: list[str] = []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: None if request.is_navigation_request() else problems.append(request.url))
        page.goto(page_file.as_uri())
        for check in (check_summary, check_findings, check_grid, check_themes):
            check(page, screenshots)
        check_crowd(page, page_file)
        check_markup_stays_text(page, testaudit, Path(scratch))
        assert not problems, problems
    print(f"the page works in Chromium; screenshots are in {screenshots}")


if __name__ == "__main__":
    main()
