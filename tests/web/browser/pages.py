"""What a player does on the page."""

import json
from pathlib import Path

from playwright.sync_api import expect

PLAIN_HOST = "club.test"
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
HIDEABLE = """
Object.defineProperty(document, "hidden", {get: () => window.away === true});
window.hide = (away) => {
  window.away = away;
  document.dispatchEvent(new Event("visibilitychange"));
};
"""


def my_turn(page):
    page.locator("#meter").wait_for()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def throw(page, *keys):
    my_turn(page)
    press(page, *keys, "Space")


def says(page, id, text):
    expect(page.locator(f"#{id}")).to_contain_text(text)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def on_screen(page):
    return {id: page.locator(f"#{id}").text_content() for id in ("stones", "count", "board", "log")}


def pixel(page, x, y):
    """The screen position of a point on the sheet, which is 360 wide with its top at 160."""
    box = page.locator("#sheet").bounding_box()
    scale = box["width"] / 360
    return box["x"] + (x + 180) * scale, box["y"] + (160 - y) * scale


def drag(page, *points, release=True):
    page.mouse.move(*pixel(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*pixel(page, *point))
    if release:
        page.mouse.up()


def swipe(page, start, end):
    screen = page.context.new_cdp_session(page)
    for kind, points in [("Start", [start]), ("Move", [end]), ("End", [])]:
        touches = [dict(zip("xy", pixel(page, *point), strict=True)) for point in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def shots(site, page):
    """The shots of the page's game, as the server has them."""
    record = site.http.get(f"games/{page.url.split('?game=')[1]}/record").json()
    return [(made["shot"]["angle"], made["shot"]["weight"]) for made in record["throws"]]


def saved(page, button, how=click):
    with page.expect_download() as download:
        how(page, button)
    return json.loads(Path(download.value.path()).read_text())


def expect_failed_requests(problems):
    """Clear the browser's own notes of requests that were refused or never got through."""
    assert all("Failed to load resource" in p or "WebSocket" in p for p in problems), problems
    problems.clear()


def open_file(page, button, text, name="a.json"):
    with page.expect_file_chooser() as chooser:
        click(page, button)
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
