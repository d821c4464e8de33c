"""Plays examples/web in headless Chromium: browser.py PAGE_PORT SERVER ROOM."""

import functools
import http.server
import os
import shutil
import sys
import threading

from playwright.sync_api import expect, sync_playwright


def main(port: str, server: str, room: str) -> None:
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory="examples/web")
    pages = http.server.ThreadingHTTPServer(("127.0.0.1", int(port)), files)
    threading.Thread(target=pages.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page()

        def visit(host: str, name: str) -> None:
            page.goto(f"http://{host}:{port}/?server=http://{server}&room={name}")

        visit("127.0.0.1", room)
        page.locator("button").first.click()
        # Only the feed draws, so this shows that a delta was streamed.
        expect(page.locator("#board div").first).to_have_text("001##")
        visit("127.0.0.1", "nowhere")
        expect(page.locator("#status")).to_contain_text('no room called "nowhere"')
        visit("localhost", room)  # An origin that the server does not allow.
        expect(page.locator("#status")).to_have_text("Failed to fetch")
        browser.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
