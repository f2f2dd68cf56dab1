"""A review server in a process of its own, and a real browser to drive its page."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 120_000  # Milliseconds; a first run compiles the engine.


@contextmanager
def server(folder, *arguments, port=0):
    """Run `rapier review` and yield its address. It ends by being killed."""
    command = [sys.executable, "-m", "slots.cli", "review", *map(str, arguments), f"--port={port}"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield browser
        browser.close()


class Tab:
    """A user at the keyboard. `problems` gathers script errors and requests to anywhere else."""

    def __init__(self, browser, address, **options):
        self.page = browser.new_page(viewport={"width": 1280, "height": 760}, **options)
        self.page.set_default_timeout(PATIENCE)
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("request", lambda r: address in r.url or self.problems.append(r.url))
        self.page.goto(address)
        self.page.locator(".view > *, dialog").first.wait_for()
        self.settle()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        self["body[aria-busy=true]"].wait_for(state="detached")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def enter(self, text):
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def name_slots(self, *names):
        self["dialog input"].first.wait_for()
        for name in (*names, ""):
            self.enter(name)
        self[".slot"].nth(len(names) - 1).wait_for()
        self.settle()

    def label(self, value, key):
        self.press("/")
        self.enter(value)
        self.press(key)

    def values(self, slot):
        return self[f".slot[data-slot='{slot}'] .value > span"].all_text_contents()

    def wait_for_learning(self):
        while self.page.evaluate("async () => (await (await fetch('api/state')).json()).learning"):
            self.page.wait_for_timeout(100)
