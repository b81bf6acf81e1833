"""Opens the stepping view in Chromium, and reads it as a person would."""

import contextlib
import shutil

import pytest
from playwright.sync_api import sync_playwright

LAPTOP = {"width": 1366, "height": 660}  # What a browser leaves of a 1366 x 768 screen.


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Viewer:
    """One tab. An error in the script, a breach of its policy or any request is a complaint."""

    def __init__(self, browser):
        self.page = browser.new_page(viewport=LAPTOP)
        self.page.set_default_timeout(300_000)
        self.complaints = []
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("request", self._on_request)

    def _on_request(self, request):
        if not (request.is_navigation_request() or request.url.startswith("data:")):
            self.complaints.append(request.url)

    def open(self, path):
        self.page.goto(path.as_uri())
        return self

    def text(self, selector):
        return " ".join(" ".join(self.page.locator(selector).all_inner_texts()).split())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, selector, **options):
        # Without waiting for frames to be painted, which is most of a click's cost.
        self.page.locator(selector).first.dispatch_event("click", options)

    def run_to(self, tag, **options):
        self.click(f'.line:has-text("// {tag}")', **options)

    def choose_thread(self, thread):
        self.page.fill("#thread", str(thread))
        self.page.locator("#thread").blur()

    def cell(self, array, index):
        """The selector of a cell that is in its array's table."""
        return f'table[aria-label^="{array}. "] td[data-index="{index}"]'

    def variables(self):
        """By name; the innermost of each. A structure's value is the text of its fields."""
        rows = self.page.eval_on_selector_all(
            "#variables tr:not(:has(.frame))",
            "rows => rows.flatMap(row => [...row.cells].map(cell => "
            "[...cell.childNodes].map(part => part.textContent).join(' ')))",
        )
        return dict(reversed(list(zip(rows[::2], rows[1::2], strict=True))))
