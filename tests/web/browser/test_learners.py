"""What a learner, a phone user and a teacher run into."""

import json
import re

from playwright.sync_api import expect

from tests.web.browser.pages import (
    PHONE,
    SIZES,
    at_every_size,
    click,
    drag,
    expect_failed_requests,
    my_turn,
    on_screen,
    open_file,
    pixel,
    press,
    says,
    shots,
    swipe,
    tap,
    throw,
    touch,
)
from tests.web.serving import DRAW, start


def test_a_slip_throws_nothing_and_a_pull_reaches_full_weight_on_any_screen(visit, site):
    page = visit("?players=2", **PHONE)
    for turn, (width, height) in enumerate(SIZES[:5]):
        page.set_viewport_size({"width": width, "height": height})
        my_turn(page)
        tap(page, "More weight")
        x, y = pixel(page, 0, -420)
        for slip in (5, 14):
            touch(page, (x, y), (x + 1, y + slip))
        assert (page.inner_text("#weight"), len(shots(site, page))) == ("67%", turn)
        touch(page, (x, y), (x, height - 6))
        expect(page.locator("#log li")).to_have_count(turn + 1)
    assert [weight for _, weight in shots(site, page)] == [1] * 5


def test_the_coach_allows_for_the_way_that_a_person_throws(visit, site):
    page = visit("?players=2&stones_per_team=8", **PHONE)
    tap(page, "Coach")
    says(page, "coach-note", "It allows for an aim like Easy's.")
    # Someone who takes the coach's aim up is soon known to throw exactly.
    for _ in range(6):
        tap(page, "Aim there")
        tap(page, "Throw")
    says(page, "coach-note", "If both")
    expect(page.locator("#coach-note")).not_to_contain_text("allows")
    swipe(page, (0, -320), (0, -419))
    says(page, "coach-note", "like Easy's")
    # Drags that come very near the coach's shot show a steadier hand than the first guess.
    learned = page.evaluate(
        """async () => {
          const {noteThrow, realHand} = await import("./js/steadiness.js");
          const sheet = (await (await fetch("api/setup")).json()).sheets.table;
          const copy = (angle, weight) => {
            for (let i = 0; i < 6; i++) {
              noteThrow(sheet, "finger", {angle, weight}, {angle: 0, weight: 0.6});
            }
            return [realHand(sheet, "exact"), realHand(sheet, "normal")];
          };
          return [copy(0.002, 0.603), copy(0.5, 1), copy(-0.02, 0.63)];
        }"""
    )
    assert learned == [["hard", "normal"], ["hard", "normal"], ["easy", "easy"]]


def test_the_review_agrees_with_the_coach_keeps_to_ones_own_throws_and_plays_again(visit, site):
    game = start(site, None, "wide", ends=1, stones_per_team=2)
    for turn, shot in [(0, DRAW), (2, {"angle": 0.004, "weight": 0.95})]:
        site.post(f"{game}/throw", turn=turn, **shot)
        site.post(f"{game}/agent", turn=turn + 1)
    page = visit(f"?game={game.split('/')[1]}")
    click(page, "Review")
    faults = page.locator("#costly-list button")
    before, after = faults.filter(has_text="→").first.locator("b").inner_text().split("\xa0→\xa0")
    faults.filter(has_text="→").first.click()
    says(page, "coach-score", f"Coral\xa0{before},")
    says(page, "coach-chance", "Level")
    click(page, "Next throw")
    says(page, "coach-score", f"Coral\xa0{after},")
    assert before != after

    click(page, "Review")
    with page.expect_response(re.compile("records/review")):
        click(page, "Review")
    says(page, "costly-note", "half a win")
    expect(faults.locator(".coral")).to_have_count(faults.count())
    click(page, "Play again")
    my_turn(page)
    says(page, "board", "Wide")
    assert shots(site, page) == []


def test_the_coach_says_what_a_shot_is_for_and_calls_no_result_a_draw(visit):
    # Coral leads by one with the last stone, and already has the best stone.
    stones = [{"team": "coral", "x": 0, "y": 0}, {"team": "mint", "x": 0, "y": -27}]
    position = {"end": 2, "first": "mint", "thrown": 7, "score": {"coral": 1}, "stones": stones}
    page = visit("?editor", **PHONE)
    open_file(page, "Open", json.dumps(position))
    tap(page, "Coach")
    says(page, "coach-purpose", ", to win the game")
    expect(page.locator("#coach-chance span")).to_have_text(["Coral >99%", "Level <1%", "Mint <1%"])


def test_a_phone_shows_the_rules_and_why_a_stone_was_removed(visit):
    page = visit("?players=2&ends=10&hog_rule=true&free_guard_zone=4", **PHONE)
    throw(page, *["ArrowDown"] * 41)
    says(page, "toast", "Coral's stone stopped short of the hog line, so it is removed.")
    says(page, "in-force", "In force: hog rule, free guard zone of 4")
    at_every_size(page, "#in-force", "#sheet", "#turn", "tr.mint td:nth-of-type(10)")
    tap(page, "How to play")
    says(
        page,
        "help",
        re.compile("after 10 ends.*Hog rule.*first 4 throws.*Lie.*Freeze.*Raise", re.S),
    )
    assert "two ends" not in page.inner_text("#help")


def test_nothing_is_lost_to_the_editor_or_to_back(visit, problems):
    page = visit("?editor")
    says(page, "turn", "Coral's turn")
    drag(page, (50, -150))
    says(page, "stones", "Coral 50 right")
    page.get_by_label("Coral's score").fill("")
    press(page, "Tab")
    says(page, "toast", "Coral's score must be a whole number from 0 to 800.")
    page.get_by_label("Coral's score").fill("3")
    press(page, "Tab")
    says(page, "toast", "The score cannot be 3 to 0 before end 1.")

    page.get_by_role("link", name="Menu").click()
    page.get_by_text("House rules").click()
    page.locator("#rules [name=ends]").fill("1")
    page.get_by_label("Mint's agent").select_option("wide")
    page.get_by_label("Coral's agent").select_option("easy")
    click(page, "Watch")
    page.locator("#watch-again").wait_for()
    page.locator("#slider").fill("3")
    expect(page.locator("#slider")).to_be_focused()
    press(page, "Space")
    says(page, "play", "Pause")
    press(page, "Space", "Home", *["ArrowRight"] * 3)
    says(page, "progress", "3 / 8")
    watched = on_screen(page)

    click(page, "Editor")
    says(page, "toast", "Undo brings back")
    click(page, "Undo")
    says(page, "stones", "Coral 50 right and 150 short.")
    page.go_back()
    says(page, "progress", "3 / 8")
    assert on_screen(page) == watched and page.inner_text("#play") == "Play"
    page.go_back()
    expect(page.locator("#rules [name=ends]")).to_have_value("1")
    expect(page.get_by_label("Mint's agent")).to_have_value("wide")
    expect_failed_requests(problems)
