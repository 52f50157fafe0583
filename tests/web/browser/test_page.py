"""Ordinary play in real Chromium."""

import json
import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from curling_env import GameRecord, GameState, Shot
from curling_env.web.views import throw_view
from tests.web.browser.pages import (
    HIDEABLE,
    PHONE,
    PLAIN_HOST,
    click,
    drag,
    expect_failed_requests,
    my_turn,
    on_screen,
    open_file,
    press,
    saved,
    says,
    shots,
    throw,
)
from tests.web.serving import Site

GAMEPAD = """
window.pad = {axes: [0, 0], buttons: [{pressed: false}]};
navigator.getGamepads = () => [null, window.pad];
"""


def test_a_whole_game_by_keyboard_with_a_reload_then_its_review(visit, site):
    page = visit("?opponent=easy")
    throw(page, "ArrowRight", "ArrowRight", "Shift+ArrowLeft", "ArrowUp", "Shift+ArrowDown")
    my_turn(page)
    before = on_screen(page)
    page.reload()
    my_turn(page)
    assert on_screen(page) == before and "You: 66.8%" in before["log"]
    press(page, "Enter")
    for wide in (24, 24, 0, 0, 0, 0):
        throw(page, *["ArrowLeft"] * wide)
    expect(page.get_by_role("button", name="Play again")).to_be_visible()
    assert shots(site, page)[:3:2] == [(0.014, 0.6675), (0, 0.66)]
    final = GameRecord.from_dict(saved(page, "Save game")).states()[-1]
    assert final.is_over
    title = {"coral": "You win", "mint": "Easy wins", None: "A level game"}[final.winner]
    says(page, "announcer", f"{title}. Coral {final.score.coral}, Mint {final.score.mint}.")

    click(page, "Review")
    page.locator("#costly-list button").first.click()
    says(page, "coach-chance", re.compile(r"Coral [<>]?\d+%"))
    page.go_back()
    expect(page.locator("#result")).to_be_focused()
    press(page, "Space", "Tab", "Enter")
    my_turn(page)
    assert shots(site, page) == []


def test_a_drag_gives_its_angle_and_weight_and_can_be_cancelled(visit, site):
    page = visit("?players=2")
    my_turn(page)
    drag(page, (0, -270), (0, -370))
    drag(page, (0, -300), (0, -400), (2, -302))
    drag(page, (0, -300), (0, -400), release=False)
    press(page, "Escape")
    page.mouse.up()
    drag(page, (20, -300), (-10, -416), release=False)
    says(page, "weight", "80%")
    page.mouse.up()
    says(page, "turn", "Mint's turn")
    drag(page, (0, -420), (0, -440))
    says(page, "turn", "Coral's turn")
    drag(page, (0, -300), (170, -450))
    says(page, "turn", "Mint's turn")
    expected = [(math.atan2(30, 116), math.hypot(30, 116) / 150), (0, 0.25), (-0.65, 1)]
    assert np.array(shots(site, page)) == pytest.approx(np.array(expected), abs=0.005)


def test_a_gamepad_aims_and_throws_once_a_press(visit, site):
    page = visit("?players=2", script=GAMEPAD)
    my_turn(page)
    page.evaluate("pad.axes = [0.8, -0.8]")
    says(page, "weight", re.compile(r"^([7-9]\d|100)"))
    page.evaluate("pad.axes = [0, 0]; pad.buttons[0].pressed = true")
    says(page, "turn", "Mint's turn")
    page.wait_for_timeout(100)
    ((angle, weight),) = shots(site, page)
    assert angle > 0.04 and weight >= 0.7


def test_six_people_throw_in_order(visit):
    page = visit()
    page.get_by_role("link", name="6 players").click()
    for player in ["Coral 1", "Mint 1", "Coral 2", "Mint 2", "Coral 3", "Mint 3", "Coral 1"]:
        says(page, "turn", f"{player}'s turn")
        throw(page)


def test_a_game_pauses_while_its_tab_is_hidden(visit, site):
    page = visit("?opponent=wide", script=HIDEABLE, reduced_motion="no-preference")
    my_turn(page)
    page.evaluate("hide(true)")
    press(page, "Space")
    page.wait_for_timeout(2800)
    assert (len(shots(site, page)), page.inner_text("#count")) == (1, "No one scoring yet")
    page.evaluate("hide(false)")
    says(page, "count", "Coral lying 1")


def test_the_page_draws_stones_where_the_physics_has_them(visit):
    stones = [{"team": t, "x": x, "y": y} for t, x, y in [("coral", 3, -90), ("mint", 0, -40)]]
    made = GameState.from_dict({"stones": stones}).follow(Shot(0.02, 1))
    times = np.linspace(0, made.trajectory.duration + 0.2, 40)
    drawn = visit().evaluate(
        """async ([{paths}, times]) => {
          const {placeAt} = await import("./js/geometry.js");
          return times.map((time) => paths.map((path) =>
            time >= (path.out ?? 99) ? [NaN, NaN] : Object.values(placeAt(path, time))));
        }""",
        [throw_view(made), times.tolist()],
    )
    expected = made.trajectory.at(times)
    assert len(made.trajectory.contacts) >= 2 and np.isnan(expected).any()
    np.testing.assert_allclose(drawn, expected, atol=0.05)


def test_watching_two_agents_and_then_their_record(visit, problems):
    page = visit("?watch=hard,wide&ends=1")
    page.locator("#watch-again").wait_for()
    record = saved(page, "Save game")
    page.locator("#slider").fill("8")
    says(page, "banner", "Hard wins")
    click(page, "Previous throw")
    says(page, "turn", "Wide's turn")

    page.get_by_role("link", name="Menu").click()
    open_file(page, "Open a saved game", json.dumps(record)[:-20])
    says(page, "toast", "'a.json' is not valid JSON")
    assert "400" in problems.pop()
    record["players"]["coral"] = "<img src=x>"
    open_file(page, "Open a saved game", json.dumps(record))
    says(page, "progress", re.compile("[1-8] / 8"))
    says(page, "board", "<img src=x>")
    expect(page.locator("#save")).to_be_hidden()


def test_share_opens_the_share_sheet_or_else_copies(visit):
    page = visit("?host=1", "navigator.share = async (what) => { window.shared = what.url; }")
    says(page, "room-code", re.compile("[A-Z2-9]{4}"))
    click(page, "Share")
    assert page.evaluate("window.shared") == page.url
    page.evaluate("delete navigator.share; delete Navigator.prototype.share")
    click(page, "Share")
    says(page, "toast", "Link copied")


def test_the_coach_rounds_no_chance_to_a_certainty(visit):
    words = "import('./js/words.js').then((words) => [0.999, 0.5, 0.001].map(words.chanceText))"
    assert visit("").evaluate(words) == [">99%", "50%", "<1%"]


def test_the_editor_places_asks_throws_and_saves(visit):
    page = visit("?editor")
    says(page, "turn", "Coral's turn")
    press(page, "ArrowUp", "Shift+ArrowRight", "Space")
    says(page, "stones", "Coral 1 right and 10 long.")
    page.get_by_label("Mint", exact=True).click()
    drag(page, (50, -150))
    says(page, "stones", "Mint 50 right")
    drag(page, (50, -150), (0, -160))
    position = GameState.from_dict(saved(page, "Save position"))
    assert position.thrown == 2
    places = [stone[1:] for stone in position.stones]
    assert np.array(places) == pytest.approx(np.array([(1, 10), (0, -160)]), abs=0.5)

    page.get_by_label("Agent to ask").select_option("wide")
    click(page, "Ask")
    says(page, "toast", "Wide would throw 100%, 0.650 right.")
    press(page, "Space")
    says(page, "turn", "Mint's turn")
    click(page, "Undo")
    says(page, "turn", "Coral's turn")
    open_file(page, "Open", '{"stones": [{"team": "Mint", "x": 0, "y": 0}]}')
    says(page, "count", "Mint lying 1")
    click(page, "Coach")
    click(page, "Aim there")
    says(page, "coach-best", page.inner_text("#angle"))


def test_the_page_says_when_the_server_has_gone(visit, problems):
    with Site() as other:
        page = visit(f"{other.url}?opponent=easy")
        my_turn(page)
    press(page, "Space")
    says(page, "offline", "The server has gone away")
    with Site(port=other.port):
        says(page, "trouble", "the server was restarted")
        page.close()
    expect_failed_requests(problems)


def test_two_browsers_meet_by_link_and_finish_a_game(visit, site):
    host = visit("?host=1")
    host.get_by_label("Your name").fill("<b>Ann</b>")
    press(host, "Tab")
    assert re.fullmatch(re.escape(site.url) + r"\?room=[A-Z2-9]{4}", host.url)
    guest = visit(host.url, **PHONE)
    says(guest, "turn", "Starting in")
    site.clock.now += 3
    says(guest, "turn", "<b>Ann</b>'s turn")
    click(guest, "Hi")
    says(host, "bubbles", "Mint 1: Hi")
    click(guest, "Your name")
    guest.keyboard.type("Bo Li")
    press(guest, "Enter")
    says(host, "board", "Bo Li")
    for turn in range(16):
        if turn == 3:
            guest.reload()
        # The guest is short with every stone, so the host scores and starts both ends.
        throw(host) if turn % 2 == 0 else (my_turn(guest), drag(guest, (0, -400), (20, -430)))
    says(host, "result", "You win!")
    says(guest, "result", "<b>Ann</b> wins")
    click(host, "Play again")
    says(guest, "result", "1 of 2 ready")
    click(guest, "Play again")
    says(host, "turn", "Starting in")
    site.clock.now += 3
    my_turn(guest)
    site.clock.now += 20
    says(host, "toast", "Bo Li ran out of time")
    guest.get_by_role("link", name="Menu").click()
    click(guest, "Leave")
    says(host, "result", "You win by forfeit")


def test_a_team_room_without_https_copies_its_link_and_shows_a_call(visit):
    with Site(names=[PLAIN_HOST]) as club:
        host = visit(f"http://{PLAIN_HOST}:{club.port}/?host=2")
        says(host, "turn", "Waiting for 3 more")
        host.get_by_label("Agent to add").press("ArrowUp")
        click(host, "Add the agent as Mint 1")
        says(host, "seats", "Easy")
        assert host.evaluate("navigator.clipboard") is None
        click(host, "Copy link")
        says(host, "toast", "Link copied")
        host.get_by_label("Your name").press("ControlOrMeta+V")
        expect(host.get_by_label("Your name")).to_have_value(host.url[:24])

        mate = visit(club.url)
        mate.get_by_label("Room code").fill(f" {host.url[-4:].lower()} ")
        press(mate, "Enter")
        says(mate, "turn", "Waiting for 1 more")
        click(host, "Add the agent as Mint 2")
        says(mate, "turn", "Starting in")
        club.clock.now += 3
        click(mate, "Call a shot")
        press(mate, "ArrowLeft", "Enter")
        says(host, "announcer", "Coral 2 calls 10 left")
        host.reload()
        says(host, "announcer", "Coral 2 calls 10 left")
        host.close()
        mate.close()


def test_on_a_first_run_the_page_opens_at_once_and_a_throw_waits_for_the_computer(visit, site):
    site.can_play.clear()
    page = visit("?opponent=easy")
    expect(page.locator("#getting-ready")).to_be_visible()
    throw(page)
    page.wait_for_timeout(300)
    assert shots(site, page) == []
    site.can_play.set()
    expect(page.locator("#getting-ready")).to_be_hidden()
    my_turn(page)
    assert len(shots(site, page)) == 2
