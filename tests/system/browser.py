"""Opens a page in headless Chromium, and runs a script in it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from harness import outside_environment

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
]

WATCH = """<script>
const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("securitypolicyviolation", (event) => faults.push("fetched " + event.blockedURI));
</script>"""

DRIVE = """<script>
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const drawn = () => new Promise((resolve) => setTimeout(resolve));
(async () => { await drawn(); SCRIPT })()
  .catch((error) => faults.push(error.stack))
  .then(async (result) => {
    await drawn();
    document.body.innerHTML = "<output></output>";
    one("output").textContent = JSON.stringify({ result, faults });
  });
</script>"""


def evaluate(page, script):
    """What the script returns, once the page has drawn itself. An error or a fetch fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    driven = page.with_suffix(".driven.html")
    text = page.read_text().replace("<title>", WATCH + "<title>", 1)
    driven.write_text(text + DRIVE.replace("SCRIPT", script))
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.parent / 'chromium'}"
    command = [
        chromium,
        *FLAGS,
        *as_root,
        profile,
        "--virtual-time-budget=5000",
        "--dump-dom",
        driven.as_uri(),
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=True, env=outside_environment()
    )
    outcome = json.loads(html.unescape(re.search("<output>({.*})</output>", done.stdout, re.DOTALL)[1]))
    assert outcome["faults"] == []
    return outcome.get("result")
