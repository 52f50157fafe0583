"""What a player does on the page."""

import itertools
import json
from pathlib import Path

from playwright.sync_api import expect

from curling_env import GameRecord, Physics

TABLE = Physics()
PLAIN_HOST = "club.test"
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
HIDEABLE = """
Object.defineProperty(document, "hidden", {get: () => window.away === true});
window.hide = (away) => {
  window.away = away;
  document.dispatchEvent(new Event("visibilitychange"));
};
"""
SIZES = [(390, 664), (568, 320), (667, 331), (756, 308), (802, 293), (1280, 800)]
BOXES = """async (parts) => {
  await new Promise(requestAnimationFrame);
  await Promise.all(document.getAnimations().map((animation) => animation.finished));
  return parts.map((part) => {
    const element = document.querySelector(part);
    const box = element.getBoundingClientRect();
    const frames = [document.documentElement, element.closest(".panels, #lobby, #board")];
    const inside = frames.filter(Boolean).every((frame) => {
      const {left, top} = frame.getBoundingClientRect();
      return box.left >= left - 1 && box.right <= left + frame.clientWidth + 3
        && box.top >= top - 1 && box.bottom <= top + frame.clientHeight + 3;
    });
    const whole = element.scrollWidth <= element.clientWidth + 1;
    return {...box.toJSON(), seen: box.width > 0 && inside && whole};
  });
}"""


def at_every_size(page, *parts, sizes=SIZES):
    """Each part is wholly in view, no two overlap, and the sheet keeps half of the height."""
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        sheet, *boxes = page.evaluate(BOXES, ["#sheet", *parts])
        named = dict(zip(parts, boxes, strict=True))
        assert sheet["seen"] and sheet["height"] > height / 2, (width, sheet)
        assert [part for part, box in named.items() if not box["seen"]] == [], width
        for (one, a), (other, b) in itertools.combinations(named.items(), 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 1, (width, one, other)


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


def pixel(page, x, y, physics=TABLE):
    """The screen position of a point on the sheet."""
    box = page.locator("#sheet").bounding_box()
    scale = box["width"] / physics.sheet_width
    return box["x"] + box["width"] / 2 + x * scale, box["y"] + (physics.top_edge - y) * scale


def drag(page, *points, release=True):
    page.mouse.move(*pixel(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*pixel(page, *point))
    if release:
        page.mouse.up()


def swipe(page, start, end):
    """Draw a finger between two points of the sheet."""
    touch(page, pixel(page, *start), pixel(page, *end))


def touch(page, start, end):
    """Draw a finger between two points of the screen."""
    screen = page.context.new_cdp_session(page)
    for kind, points in [("Start", [start]), ("Move", [end]), ("End", [])]:
        touches = [dict(zip("xy", point, strict=True)) for point in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def shots(site, page):
    """The shots of the page's game, as the server has them."""
    return [tuple(made.shot) for made in record_of(site, page).throws]


def record_of(site, page):
    return GameRecord.from_dict(site.http.get(f"games/{page.url.split('?game=')[1]}/record").json())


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
