"""Redraw report.png from the demo: `python docs/report_picture.py`. It needs Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    for command in ("demo --folder .", "report --brief -o report.html"):
        subprocess.run([sys.executable, "-m", "annolab", *command.split()], cwd=folder, check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(device_scale_factor=1.5)
    page.goto(Path(folder, "report.html").as_uri())
    page.add_style_tag(content="footer { display: none } .annolab.page { padding-bottom: 1px }")
    page.locator("main").screenshot(path=Path(__file__).with_name("report.png"))
