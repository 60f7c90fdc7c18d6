"""The system's own Chromium and Firefox. Playwright drives both, and downloads neither."""

import shutil
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version

from tests.support import missing

ARRIVALS = 3  # pages that a tab may still go through when its test has ended
PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}


class Browsers(ExitStack):
    """Starts each when a test first asks for it."""

    def __init__(self):
        super().__init__()
        self._playwright = None
        self._started = {}

    def get(self, name):
        if name not in self._started:
            self._started[name] = self._start(name)
        return self._started[name]

    def _start(self, name):
        from playwright.sync_api import sync_playwright

        if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
            missing(f"{name} is not installed")
        if name == "firefox" and tuple(map(int, version("playwright").split(".")[:2])) >= (1, 65):
            missing("this Playwright cannot drive Firefox ESR: install the one in requirements.lock")
        self._playwright = self._playwright or self.enter_context(sync_playwright())
        # This channel speaks WebDriver BiDi, where the default needs Playwright's own build of Firefox.
        channel = "moz-firefox" if name == "firefox" else None
        return getattr(self._playwright, name).launch(executable_path=program, channel=channel)


@contextmanager
def opened(browser, **options):
    """A tab with a profile of its own."""
    with browser.new_context(**options) as context:
        try:
            yield context.new_page()
        finally:
            for tab in context.pages:
                _settle(tab)


def _settle(tab):
    """Chromium may never finish closing a tab that is just arriving at another page."""
    from playwright.sync_api import Error

    for _ in range(ARRIVALS):
        with suppress(Error):  # the script was cut off by such an arrival
            tab.wait_for_load_state(timeout=5000)
            tab.evaluate("stop()")
            return
