"""Curling on ice in real Chromium."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from curling_env import GameRecord, GameState, IcePhysics, IceShot, Rules
from curling_env.web.views import throw_view
from tests.web.browser.pages import (
    PHONE,
    SIZES,
    at_every_size,
    click,
    my_turn,
    open_file,
    pixel,
    press,
    record_of,
    saved,
    says,
    tap,
    throw,
)
from tests.web.serving import ICE_DRAW
from tests.web.test_ice import LOG

ICE = IcePhysics()


def nearest_pass(shot, point):
    """How near a free throw comes to a point."""
    slide = GameState.new(Rules.ice()).follow(shot).trajectory
    places = slide.at(np.linspace(0, slide.duration, 5000), before=True)[:, 0]
    return np.linalg.norm(places - point, axis=1).min()


def test_a_game_by_touch_keys_and_mouse_from_a_first_run_to_its_review(visit, site):
    with site.not_ready():
        page = visit("?game=ice&opponent=easy&ends=1&stones_per_team=4&extra_ends=false", **PHONE)
        expect(page.locator("#getting-ready")).to_be_visible()
        says(page, "board", "Easy")
        assert page.title() == "Ice Curling"
    my_turn(page)
    expect(page.locator("#getting-ready")).to_be_hidden()
    assert page.locator("#sheet").bounding_box()["height"] > 0.7 * PHONE["viewport"]["height"]
    page.touchscreen.tap(*pixel(page, -0.6, -3, ICE))
    says(page, "weight", "Guard")
    tap(page, "The other turn")
    says(page, "curl", "curls left")
    at_every_size(page, "#sheet", "#weights", "#throw", "#other-turn", "#in-force", "#to-editor")
    page.set_viewport_size(PHONE["viewport"])
    tap(page, "Throw")
    says(page, "log", "You: guard weight, curls left")

    throw(page, "t", "ArrowRight", "ArrowRight", "ArrowUp")
    my_turn(page)
    page.mouse.click(*pixel(page, 1, 0.5, ICE))
    throw(page, "6")
    says(page, "log", "You: peel weight, curls right")
    my_turn(page)
    tap(page, "Coach")
    tap(page, "Aim there")
    at_every_size(page, "#sheet", "#coach-aim", "#coach-chance", "#pad")
    page.set_viewport_size(PHONE["viewport"])
    tap(page, "Throw")
    tap(page, "Review")
    says(page, "costly-note", re.compile("costly throw|half a win"))
    page.go_back()

    record = record_of(site, page)
    guard, draw, peel, advised = (made.shot for made in record.throws[::2])
    rests = [GameState.new(Rules.ice()).play(shot).stones[0][1:] for shot in (guard, draw)]
    assert rests[0] == pytest.approx((-0.6, -3), abs=0.04) and guard.turn == -1
    assert rests[1] == pytest.approx((0.079, 0.106), abs=0.01) and draw.turn == 1
    assert peel.speed > 3.5 and nearest_pass(peel, (1, 0.5)) < 0.04
    asked = {"position": record.states()[6].to_dict(), "hand": "hard"}
    best = site.post("positions/coach", **asked)["best"]
    assert tuple(advised) == pytest.approx(tuple(best.values()))


def test_the_page_draws_the_solvers_paths(visit, site):
    stones = [{"team": t, "x": x, "y": y} for t, x, y in [("coral", 0.1, -3), ("mint", -0.3, 0)]]
    state = GameState.from_dict({"rules": {"game": "ice", "free_guard_zone": 0}, "stones": stones})
    made = state.follow(IceShot(*ICE.aim_at(0.14, -3, 1, 2.9)))
    free = [ICE_DRAW, {"angle": 0.04, "speed": 2.3111, "turn": -1}]
    drawn, rests = visit().evaluate(
        """async ([{paths, duration}, sheet, free, shots]) => {
          const {freePath, placeAt} = await import("./js/geometry.js");
          const times = Array.from({length: 60}, (_, i) => (i * duration) / 59);
          return [
            paths.map((path) => times.map((time) => Object.values(placeAt(path, time)))),
            shots.map((shot) => Object.values(freePath(sheet, free, shot).points.at(-1))),
          ];
        }""",
        [
            throw_view(made),
            site.http.get("setup").json()["sheets"]["ice"],
            site.post("free-throws", rules={"game": "ice"}),
            free,
        ],
    )
    slide = made.trajectory
    true = slide.at(np.union1d(np.linspace(0, slide.duration, 20_000), slide.times), before=True)
    assert len(slide.contacts) >= 2
    for stone, places in enumerate(np.array(drawn)):
        gaps = np.linalg.norm(places[:, None] - true[:, stone], axis=-1)
        assert np.nanmin(gaps, axis=1).max() < 0.01
    empty = GameState.new(Rules.ice())
    expected = [empty.play(IceShot(**shot)).stones[0][1:] for shot in free]
    np.testing.assert_allclose(rests, expected, atol=0.005)


def test_the_menu_opens_a_log_whose_position_goes_to_the_editor(visit):
    page = visit(**PHONE)
    open_file(page, "Open a saved game", LOG.read_text(), "game.dcl2")
    page.locator("#slider").fill("9")
    says(page, "progress", "9 / 32")
    tap(page, "Editor")
    says(page, "in-force", "free guard zone of 5")
    logged = GameRecord.load(LOG).states()[9]
    assert GameState.from_dict(saved(page, "Save position", tap)) == logged
    tap(page, "Clear")
    says(page, "stones", "No stones")
    page.touchscreen.tap(*pixel(page, 0, -3, ICE))
    says(page, "stones", re.compile(r"Coral .*(2\.9\d|3\.0\d) m short"))
    at_every_size(page, "#sheet", "#ask", "#pad", "#undo", "#save-position")
    page.get_by_text("Score and rules").click()
    page.get_by_label("No tick").check()
    says(page, "in-force", "no tick")
    expect(page.locator("#fields [name=hog_rule]")).to_be_hidden()
    page.get_by_label("Aim", exact=True).click()
    my_turn(page)
    page.mouse.click(*pixel(page, 0.3, -2, ICE))
    press(page, "Space")
    says(page, "toast", "Mint's stone broke the no-tick rule, so it is removed")


def test_ten_ends_and_extra_ones_fit_a_phone(visit):
    start = {"rules": {"game": "ice"}, "end": 12, "thrown": 15, "score": {"coral": 11, "mint": 11}}
    page = visit(**PHONE)
    record = {"start": start, "throws": [{"shot": ICE_DRAW}]}
    open_file(page, "Open a saved game", json.dumps(record))
    says(page, "banner", "Mint wins")
    expect(page.locator("tr.mint td")).to_have_text(["?"] * 10 + ["1", "12"])
    cells = [f"tr.mint td:nth-of-type({n})" for n in range(1, 13)]
    sizes = [(360, 640), *SIZES]
    at_every_size(page, "tr.mint bdi", "tr.mint .pips", *cells, sizes=sizes)


def test_two_agents_are_watched_and_two_people_meet_in_a_room(visit, site):
    host = visit()
    host.get_by_label("Ice").check()
    host.get_by_text("House rules").click()
    host.get_by_label("Ends", exact=True).first.fill("1")
    host.get_by_label("Stones a team").first.fill("1")
    host.get_by_label("Extra ends if level").uncheck()
    host.get_by_label("Your hand").select_option("hard")
    expect(host.get_by_label("Coral's agent")).to_have_value("ice-master")
    click(host, "Watch")
    host.locator("#watch-again").wait_for()
    assert saved(host, "Save game")["players"] == {"coral": "Ice Master", "mint": "Hard"}
    host.go_back()
    host.get_by_role("link", name="Host 1:1").click()
    expect(host.locator("#room-link")).to_have_value(re.compile("room=.*hand=hard"))
    guest = visit(host.input_value("#room-link"), **PHONE)
    says(guest, "turn", "Starting in")
    site.clock.now += 3
    throw(host, "1")
    my_turn(guest)
    at_every_size(guest, "#sheet", "#pad", "#reactions", "#clock")
    throw(guest, *["ArrowRight"] * 20)
    says(guest, "result", "You win!")
    record = saved(host, "Save game")
    assert record["about"]["seat_hands"] == ["hard", "hard"] and record["score"]["mint"] == 1
