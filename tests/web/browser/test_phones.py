"""Playing by touch, and what is in view on small screens."""

import json

import pytest
from playwright.sync_api import expect

from curling_env import GameRecord
from tests.web.browser.pages import (
    PHONE,
    at_every_size,
    click,
    my_turn,
    open_file,
    pixel,
    saved,
    says,
    shots,
    swipe,
    tap,
)
from tests.web.serving import AWAY, DRAW, play_out, start

THROWS_EXACTLY = """localStorage["curling:habit-table"] = '{"way": "set", "misses": [[0, 0]]}'"""


def test_a_whole_game_by_touch_alone_with_the_coach(visit, site):
    page = visit("?opponent=wide&ends=1", **PHONE)
    my_turn(page)
    at_every_size(page, "#meter", "#hint", "tr.mint td:last-child", "#turn", "#pad", "nav")
    page.set_viewport_size(PHONE["viewport"])
    swipe(page, (0, -320), (0, -419))
    says(page, "count", "Coral lying 1")
    my_turn(page)
    for name in ("Aim right", "Aim right", "Aim left", "Less weight", "Throw"):
        tap(page, name)
    says(page, "log", "You: 65%")
    my_turn(page)
    assert len(saved(page, "Save game", tap)["throws"]) == 4
    tap(page, "Coach")
    tap(page, "Aim there")
    says(page, "coach-note", "If both teams play on like Master.")
    says(page, "coach-best", page.inner_text("#angle"))
    tap(page, "Throw")
    page.reload()
    page.locator("#value-map").tap()
    expect(page.locator("#weight")).not_to_have_text("66%")
    at_every_size(page, "#sheet", "#coach-purpose", "#coach-aim", "#coach-chance", "#value-map")
    page.set_viewport_size(PHONE["viewport"])
    tap(page, "Throw")
    says(page, "result", "You win!")
    swiped, nudged, _, tapped = shots(site, page)[::2]
    assert (swiped, nudged) == (pytest.approx((0, 0.66), abs=0.005), (0.008, 0.65))
    assert tapped == pytest.approx((0, 0.625), abs=0.02)  # The middle of the map.

    at_every_size(page, "#sheet", "#result", "#review", "#save", "tr.mint td:last-child")
    tap(page, "Hide the result")
    expect(page.locator("#result")).to_be_hidden()
    assert GameRecord.from_dict(saved(page, "Save game", tap)).states()[-1].is_over
    tap(page, "Result")
    tap(page, "Play again")
    my_turn(page)


def test_the_review_and_the_editors_coach_leave_the_sheet_and_the_buttons_alone(visit, site):
    game = start(site, None, None, ends=1)
    play_out(site, game, [AWAY] * 6 + [DRAW, AWAY])
    page = visit(f"?game={game.split('/')[1]}", **PHONE)
    tap(page, "Review")
    page.locator("#costly-list button").first.tap()
    says(page, "coach-chance", "Level")
    at_every_size(page, "#sheet", "#coach-purpose", "#coach-chance", "#player", "#to-editor")
    page.set_viewport_size(PHONE["viewport"])
    tap(page, "Editor")
    tap(page, "Coach")
    says(page, "coach-chance", "Level")
    at_every_size(page, "#sheet", "#ask", "#coach-aim", "#pad", "#undo", "#save-position")
    page.get_by_label("Agent to ask").select_option("wide")
    tap(page, "Ask")
    says(page, "weight", "100%")
    tap(page, "Throw")
    says(page, "log", "100%, 0.650 right, goes out")


def test_the_coach_tells_a_learner_why_coral_starts_so_far_behind(visit, site):
    page = visit("?opponent=easy", THROWS_EXACTLY, **PHONE)
    tap(page, "Coach")
    says(page, "coach-note", "Mint nearly always wins with the hammer")
    at_every_size(page, "#sheet", "#coach-aim", "#coach-note", "#value-map", "#pad")
    lost = {"end": 2, "first": "mint", "thrown": 7, "score": {"mint": 4}}
    page.set_viewport_size(PHONE["viewport"])
    page.goto(site.url)
    record = {"format": 1, "start": lost, "throws": [{"shot": AWAY}]}
    open_file(page, "Open a saved game", json.dumps(record))
    tap(page, "Review")
    says(page, "costly-list", "1.0 pt")
    at_every_size(page, "#sheet", "#costly-list button", "#costly-note")


def test_a_room_of_six_shows_all_that_a_player_needs(visit, site):
    page = visit("?host=3", **PHONE)
    says(page, "turn", "Waiting for 5 more")
    at_every_size(page, "#room-code", "#copy", "#name", "#seats", "#seat-agent", "#reactions")
    others = [site.join(page.url[-4:]) for _ in range(5)]
    site.clock.now += 3
    my_turn(page)
    others[-1].socket.close()
    says(page, "away", "Mint 3 is away")
    tap(page, "Throw")
    others[0].until("throw")
    others[0].send("skip", turn=1)
    says(page, "turn", "Coral 2's turn")
    tap(page, "Call a shot")
    says(page, "toast", "stone is skipped")
    # The message would otherwise fade while the sizes are tried.
    page.evaluate("toast.hidden = false; Object.defineProperty(toast, 'hidden', {set() {}})")
    at_every_size(page, "#toast", "#clock", "#turn", "#call", "#reactions", "#away", "#board")
    at_every_size(page, "#sheet", "#reactions", "nav")
    page.touchscreen.tap(*pixel(page, 40, 0))
    assert others[1].until("call")["x"] == pytest.approx(40, abs=2)


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (1920, 1080), (900, 500), (600, 900)])
def test_a_pull_from_the_stone_reaches_full_weight_inside_the_window(visit, width, height):
    page = visit("?players=2", viewport={"width": width, "height": height})
    my_turn(page)
    x, y = pixel(page, 0, -420)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, height - 1)
    says(page, "weight", "100%")


def test_space_throws_after_a_dialog_however_it_was_opened(visit):
    page = visit("?players=2")
    my_turn(page)
    page.get_by_role("button", name="How to play").press("Enter")
    click(page, "Got it")
    expect(page.locator("#sheet")).to_be_focused()
    page.keyboard.press("Space")
    says(page, "turn", "Mint's turn")
