"""Headless Chromium, through the few WebDriver commands that the tests of pages need."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]


class Browser:
    def __init__(self, port, options):
        self._port, self._prefix = port, "/session"
        wanted = {
            "goog:chromeOptions": options,
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        }
        self._prefix += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def send(self, command, method="POST", **arguments):
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=120)) as connection:
            connection.request(method, self._prefix + command, json.dumps(arguments))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def open(self, path, width=1200):
        """Load a file. `complaints` and `requests` are about this page from now on."""
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.send("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=size)
        self.send("/url", url="about:blank")
        self.complaints(), self.requests()
        self.send("/url", url=path.as_uri())

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def each(self, selector, attribute):
        return self.evaluate(f"[...document.querySelectorAll({selector!r})].map(it => it.{attribute})")

    def complaints(self):
        """The console, where Chromium names what the page's policy has blocked."""
        return [entry["message"] for entry in self.send("/se/log", type="browser")]

    def requests(self):
        events = (
            json.loads(entry["message"])["message"] for entry in self.send("/se/log", type="performance")
        )
        return [
            it["params"]["request"]["url"] for it in events if it["method"] == "Network.requestWillBeSent"
        ]

    def close(self):
        self.send("", "DELETE")


@contextmanager
def chromium(profile):
    """Skips the test if Chromium is not installed; in CI, fails it."""
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("pages are tested in a browser; put `chromium` and `chromedriver` on the PATH")
    with subprocess.Popen([driver, "--port=0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            port = next(
                filter(None, (re.search(r"successfully on port (\d+)", line) for line in process.stdout))
            )
            options = {"binary": binary, "args": [*FLAGS, f"--user-data-dir={profile}"]}
            with closing(Browser(int(port[1]), options)) as browser:
                yield browser
        finally:
            process.terminate()
