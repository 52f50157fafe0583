"""What a player does on the page."""

import json
from pathlib import Path

from playwright.sync_api import expect

PLAIN_HOST = "club.test"
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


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


def shots(site, page):
    """The shots of the page's game, as the server has them."""
    record = site.http.get(f"games/{page.url.split('?game=')[1]}/record").json()
    return [(made["shot"]["angle"], made["shot"]["weight"]) for made in record["throws"]]


def saved(page, button):
    with page.expect_download() as download:
        click(page, button)
    return json.loads(Path(download.value.path()).read_text())


def open_file(page, button, text):
    with page.expect_file_chooser() as chooser:
        click(page, button)
    chooser.value.set_files({"name": "a.json", "mimeType": "text/plain", "buffer": text.encode()})
