"""Drives a headless browser through WebDriver: Chromium, or Firefox if PROFDB_BROWSER is "firefox"."""

import atexit
import base64
import contextlib
import functools
import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import outside_environment

IS_FIREFOX = os.environ.get("PROFDB_BROWSER") == "firefox"
ENTER, SPACE, TAB = "\ue007", " ", "\ue004"

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

WATCH = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => {
  if (!event.blockedURI.endsWith("favicon.ico")) faults.push("fetched " + event.blockedURI);
});"""

# A script runs once nothing is being loaded, and has these helpers.
DRIVE = """
const finish = arguments[arguments.length - 1];
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const pause = () => new Promise((resolve) => setTimeout(resolve, 15));
const drawn = async () => { do await pause(); while (one('[aria-busy="true"]')); };
(async () => { await drawn(); SCRIPT })()
  .catch((error) => window.faults.push(`${error} ${error.stack}`))
  .then((result) => finish(JSON.stringify({ result, faults: window.faults.splice(0) })));"""


# Holds back the answers for some documents, until release() is called.
HOLD = """
const plainFetch = window.fetch, released = new Promise((resolve) => (window.release = resolve));
window.fetch = async (address, options) => {
  const answer = plainFetch(address, options);
  if (DOCUMENTS.includes(address.replace("api/", ""))) await answer.then(() => released);
  return answer;
};"""


class Browser:
    def __init__(self):
        driver = shutil.which("geckodriver" if IS_FIREFOX else "chromedriver")
        if not driver:
            pytest.skip("chromedriver, or for Firefox geckodriver, is not on PATH")
        self.folder = Path(tempfile.mkdtemp(prefix="profdb-browser-"))
        self.port, self.session = self._start(driver), ""
        self.is_holding = False
        downloads = {"browser.download.folderList": 2, "browser.download.dir": str(self.folder)}
        options = {
            "moz:firefoxOptions": {"args": ["-headless"], "prefs": downloads},
            "goog:chromeOptions": {
                "args": CHROMIUM_FLAGS,
                "prefs": {"download.default_directory": str(self.folder)},
            },
            "timeouts": {"script": 120_000},
        }
        self.session = "/" + self._call("", capabilities={"alwaysMatch": options})["sessionId"]
        self.resize(1280)

    def _start(self, driver):
        log = self.folder / "driver.log"
        with log.open("w") as output:
            self.driver = subprocess.Popen(
                [driver, "--port=0"], stdout=output, stderr=output, env=outside_environment()
            )
        atexit.register(self._quit)
        pattern = r"(?:successfully on port |Listening on 127.0.0.1:)(\d+)"
        return int(wait_for(lambda: re.search(pattern, log.read_text()))[1])

    def _quit(self):
        with contextlib.suppress(OSError, AssertionError):
            self._call("", "DELETE")
        self.driver.terminate()
        self.driver.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _call(self, path, method="POST", **body):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        ) as connection:
            connection.request(
                method, f"/session{self.session}{path}", json.dumps(body) if method == "POST" else None
            )
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def _emulate(self, command, **parameters):
        self._call("/goog/cdp/execute", cmd=f"Emulation.{command}", params=parameters)

    def open(self, address):
        """Loads it anew, even if only the part after "#" differs from the last one."""
        self._call("/url", url="about:blank")
        self._call("/url", url=address)
        self._call("/execute/sync", script=f"if (!window.faults) {{ {WATCH} }}", args=[])

    def run(self, script):
        """What the script returns. An error of the page's, or a fetch from elsewhere, fails the test."""
        drive = DRIVE.replace("await drawn(); SCRIPT", "SCRIPT") if self.is_holding else DRIVE
        outcome = json.loads(self._call("/execute/async", script=drive.replace("SCRIPT", script), args=[]))
        assert outcome["faults"] == [], outcome["faults"]
        return outcome.get("result")

    def run_at_once(self, script):
        """Without waiting for what is being loaded."""
        return self._call("/execute/sync", script=script, args=[])

    @contextlib.contextmanager
    def holding(self, *documents):
        """The server's answers for these reach the page only at the end of the block."""
        self.run(HOLD.replace("DOCUMENTS", json.dumps(documents)))
        self.is_holding = True
        try:
            yield
        finally:
            self.is_holding = False
            self.run_at_once("release();")

    def texts(self, selector):
        return self.run(f"return texts({json.dumps(selector)});")

    def rows(self, selector):
        """The texts of the cells of each row."""
        return self.run(
            f"return all({json.dumps(selector)}).map((row) => [...row.cells].map((it) => it.textContent));"
        )

    def address(self):
        return self.run("return location.href;")

    def _element(self, selector, text=""):
        """The first one that holds the text, in the middle of the window."""
        self.run(f"""
          const text = {json.dumps(text)};
          window.found = all({json.dumps(selector)}).find((it) => it.textContent.includes(text));
          window.found.scrollIntoView({{ block: "center" }});""")
        (identifier,) = self._call("/execute/sync", script="return window.found;", args=[]).values()
        return f"/element/{identifier}"

    def click(self, selector, text=""):
        self._call(f"{self._element(selector, text)}/click")

    def type(self, selector, keys):
        self._call(f"{self._element(selector)}/value", text=keys)

    def click_point(self, canvas, index, dataset=-1):
        """Clicks a point of a plot with the mouse."""
        x, y = self.run(f"""
          const canvas = one({json.dumps(canvas)});
          canvas.scrollIntoView({{ block: "center" }});
          const chart = Chart.getChart(canvas), box = canvas.getBoundingClientRect();
          const point = chart.getDatasetMeta([...chart.data.datasets.keys()].at({dataset})).data.at({index});
          return [box.left + point.x, box.top + point.y].map(Math.round);""")
        before = self.address()
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            *({"type": it, "button": 0} for it in ("pointerDown", "pointerUp")),
        ]
        self._call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])
        wait_for(lambda: self.address() != before, seconds=10)

    def press(self, keys):
        """Types into whatever has the focus."""
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

    def value(self, selector):
        return self.run(f"return one({json.dumps(selector)}).value;")

    def reload(self):
        self._call("/refresh")
        self.run_at_once(WATCH)

    def back(self):
        self._call("/back")

    def resize(self, width, height=900):
        """Firefox's window is never narrower than about 500 px."""
        if IS_FIREFOX:
            self._call("/window/rect", width=width, height=height)
        else:
            self._emulate(
                "setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
            )

    def set_theme(self, theme):
        if IS_FIREFOX:
            pytest.skip("WebDriver cannot change Firefox's theme")
        self._emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def misfits(self):
        """What is cut off or squeezed at the window's width, and any error."""
        return self.run("""
            const edge = document.documentElement.clientWidth;
            const cutOff = all("main *:not(.scroll *), .stacks > * > tr > td, .inside > *")
                .filter((it) => it.getBoundingClientRect().right > edge);
            const squeezed = all("td")
                .filter((it) => it.textContent.length > 12 && it.offsetWidth > 0 && it.offsetWidth < 70);
            return [...cutOff, ...squeezed, ...all(".failure")].map((it) => it.outerHTML.slice(0, 100));""")

    def screenshot(self):
        self.run("")
        return base64.b64decode(self._call("/screenshot", "GET"))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


@functools.cache
def shared_browser():
    """Starting one takes longer than most tests."""
    return Browser()


def open_page(page, fragment=""):
    """Opens a report's file, with its errors watched from the start."""
    driven = page.with_suffix(".driven.html")
    driven.write_text(page.read_text().replace("<title>", f"<script>{WATCH}</script><title>", 1))
    shared_browser().open(driven.as_uri() + fragment)
    return shared_browser()


def evaluate(page, script):
    """What the script returns, once the page has drawn itself."""
    return open_page(page).run(script)
