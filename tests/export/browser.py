"""Headless Chromium, driven by the DevTools protocol over its pipes."""

import base64
import json
import os
import shutil
import subprocess

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
_CODES = {"ArrowLeft": 37, "ArrowRight": 39, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, " ": 32}
_READY = """new Promise((done, fail) => {
  const timer = setInterval(() => document.querySelector("nav:not([hidden])") && done(clearInterval(timer)), 10);
  setTimeout(() => fail("the page did not start"), 20000);
})"""


class Browser:
    def __init__(self, profile):
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [shutil.which("chromium"), *_FLAGS.split(), *as_root, f"--user-data-dir={profile}"]
        # It reads from descriptor 3 and writes to 4.
        piped = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command]
        self._process = subprocess.Popen(piped, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread, self._calls, self._session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self._session = {}
        self.call("Browser.close")
        self._process.communicate(timeout=30)

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._read()).get("id") != self._calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def _read(self):
        while b"\0" not in self._unread:
            piece = self._process.stdout.read1()
            assert piece, "Chromium has ended"
            self._unread += piece
        text, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def open(self, path, size=(1366, 768), place=""):
        phone = size[0] < 600
        self.call(
            "Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1, mobile=phone
        )
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone)
        for url in ("about:blank", path.as_uri() + place):
            self.events.clear()
            self.call("Page.navigate", url=url)
            while not self._sent("Page.loadEventFired"):
                self._read()
        self.value(_READY)

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, name):
        return " ".join(self.value(f"document.getElementById('{name}').innerText").split())

    def press(self, key, shift=False):
        for kind in ("keyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=_CODES[key], modifiers=8 * shift
            )

    def _middle(self, name):
        box = self.value(f"document.getElementById('{name}').getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, name):
        x, y = self._middle(name)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def swipe(self, name, across):
        """Returns once the page has had it: while Chromium scrolls, it acknowledges a touch before passing it on."""
        x, y = self._middle(name)
        self.value("void (lifted = new Promise((done) => addEventListener('touchend', done, { once: true })))")
        for tenth in range(11):
            points = [{"x": x + across * (tenth - 5) / 10, "y": y}]
            self.call("Input.dispatchTouchEvent", type="touchMove" if tenth else "touchStart", touchPoints=points)
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.value("Promise.race([lifted, new Promise((_, fail) => setTimeout(fail, 20000, 'no touch arrived'))])")

    def screenshot(self, **options):
        return base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])

    def _sent(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    @property
    def requested(self):
        urls = (event["request"]["url"] for event in self._sent("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    @property
    def faults(self):
        """Exceptions, dialogs, and whatever the page's policy had to block."""
        kinds = "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"
        return [event for kind in kinds for event in self._sent(kind)]
