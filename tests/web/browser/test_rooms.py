"""Rooms on bad connections, and the ways into and out of them."""

import re

from playwright.sync_api import expect

from curling_env import GameRecord
from tests.web.browser.pages import (
    HIDEABLE,
    click,
    expect_failed_requests,
    my_turn,
    on_screen,
    press,
    saved,
    says,
    shots,
    throw,
)
from tests.web.browser.relay import Relay
from tests.web.serving import Site


def code_of(page):
    says(page, "room-code", re.compile("[A-Z2-9]{4}"))
    return page.inner_text("#room-code")


def begin(site, page):
    """Join the page's room, and return the opponent once the game has started."""
    guest = site.join(code_of(page))
    site.clock.now += 3
    guest.until("room", event="started")
    my_turn(page)
    return guest


def test_a_game_through_a_relay_that_drops_and_stalls(visit, problems):
    with Site(heartbeat=0.5) as site, Relay(site) as relay:
        page = visit(f"{relay.url}?host=1")
        code = code_of(page)
        relay.stall()
        guest = site.join(code)
        says(page, "offline", "No answer")
        assert guest.until("room", event="dropped")["room"]["seconds"] is None
        site.clock.now += 100
        relay.mend()
        says(page, "turn", "Starting in")
        site.clock.now += 3
        my_turn(page)

        relay.drop()
        says(page, "offline", "The server has gone away")
        page.context.set_offline(True)
        says(page, "offline", "You are offline")
        press(page, "Space")
        says(page, "toast", "will be played when the connection is back")
        page.context.set_offline(False)
        relay.mend()
        assert guest.until("throw", turn=0)["throw"]["shot"] == {"angle": 0, "weight": 0.66}

        guest.throw(1, 0.65, 1)
        my_turn(page)
        relay.drop()
        press(page, "Space")
        site.clock.now += 25
        guest.until("throw", turn=2)
        relay.mend()
        says(page, "toast", "did not reach the server in time")

        for turn in range(3, 15):
            guest.throw(turn, 0.65, 1) if turn % 2 else throw(page, "ArrowDown", "ArrowLeft")
            guest.until("throw", turn=turn)
        says(page, "turn", "Mint 1's turn")
        relay.drop()
        guest.throw(15, 0, 1)
        last = guest.until("throw", turn=15)["throw"]
        relay.mend()
        says(page, "turn", "Game over")
        shown = on_screen(page)
        assert shown["stones"].count(".") == len(last["stones"]) > 0
        assert shown["log"].count("Mint 1:") == 8
        page.reload()
        says(page, "turn", "Game over")
        assert on_screen(page) == shown
        page.close()
    expect_failed_requests(problems)


def test_a_throw_held_up_past_the_clock_is_explained_in_a_players_words(visit, site):
    with Relay(site) as relay:
        page = visit(f"{relay.url}?host=1")
        guest = begin(site, page)
        relay.stall()
        press(page, "Space")
        site.clock.now += 21
        guest.until("throw", skipped="clock")
        relay.mend()
        says(page, "announcer", "did not reach the server in time")
        click(page, "Oops")  # Its echo comes after the server's refusal of the throw.
        says(page, "announcer", "Oops")
        assert "already been played" not in page.text_content("#toast")
        page.close()


def test_a_local_throw_waits_out_a_stall_and_counts_once(visit, site, problems):
    with Relay(site) as relay:
        page = visit(f"{relay.url}?players=2")
        my_turn(page)
        relay.stall()
        press(page, "Space")
        says(page, "turn", "Sending your throw")
        says(page, "offline", "No answer")
        relay.mend()
        says(page, "turn", "Mint's turn")
        assert shots(site, page) == [(0, 0.66)] and "not played" not in page.inner_text(
            "#announcer"
        )
        page.close()
    expect_failed_requests(problems)


def test_a_restart_offers_a_new_room_and_a_finished_game_outlives_it(visit, problems):
    with Site() as site:
        playing, finished = visit(f"{site.url}?host=1"), visit(f"{site.url}?host=1")
        begin(site, playing)
        begin(site, finished).send("leave")
        says(finished, "result", "You win by forfeit")
    with Site(port=site.port):
        says(finished, "result", "the server restarted")
        finished.reload()
        says(finished, "result", "the server restarted")
        assert saved(finished, "Save game")["about"]["forfeit"] == "mint"
        finished.get_by_role("link", name="Menu").click()
        assert GameRecord.from_dict(saved(finished, "Save your last online game")).throws == ()
        says(playing, "trouble", "the server restarted")
        press(playing, "Escape", "Escape")
        click(playing, "New room")
        says(playing, "turn", "Waiting for 1 more")
        playing.close()
        finished.close()
    expect_failed_requests(problems)


def test_back_asks_the_menu_rejoins_and_a_lost_seat_is_explained(visit, site):
    page = visit("?host=1", HIDEABLE)
    code = code_of(page)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Menu").click(modifiers=["ControlOrMeta"])
    opened.value.close()
    watcher = site.join(code, watch=True)
    page.evaluate("hide(true)")
    watcher.until("room", event="dropped")
    guest = site.join(code)
    assert (guest.seat, guest.room["seconds"]) == (1, None)
    page.evaluate("hide(false)")
    guest.until("room", event="returned")
    site.clock.now += 3
    my_turn(page)

    page.evaluate("history.back()")
    click(page, "Stay")
    expect(page.locator("#sheet")).to_be_focused()
    press(page, "Space")
    guest.until("throw")
    page.evaluate("history.back()")
    click(page, "Leave")
    page.get_by_role("link", name=f"Rejoin room {code}").click()
    says(page, "count", "Coral lying 1")
    assert len(saved(page, "Save game")["throws"]) == 1

    guest.until("room", event="returned")
    page.goto(site.url)
    guest.until("room", event="dropped")
    site.clock.now += 31
    guest.until("room", event="left")
    page.goto(f"{site.url}?room={code}")
    says(page, "result", "Mint 1 wins by forfeit")
    says(page, "result", "You were away for more than 30 seconds")
    click(page, "Join again")
    says(page, "turn", "Waiting for the others to play again")
    click(page, "Games")
    assert saved(page, "Save game: Coral 0, Mint 0")["about"]["forfeit"] == "coral"


def test_a_teacher_runs_two_agents_and_a_pupil_watches_by_the_link(visit, site):
    teacher = visit()
    teacher.get_by_label("without playing").check()
    teacher.get_by_role("link", name="Host 1:1").click()
    code_of(teacher)
    teacher.reload()
    for seat in ("Coral 1", "Mint 1"):
        click(teacher, f"Add the agent as {seat}")
    says(teacher, "turn", "Starting in")
    pupil = visit(teacher.url)
    says(pupil, "toast", "You are watching")
    site.clock.now += 3
    for page in (teacher, pupil):
        says(page, "log", "Normal (Coral 1): ")
        expect(page.locator("#pad")).to_be_hidden()
    assert pupil.url == f"{teacher.url}&watch"


def test_a_wrong_code_can_be_corrected_and_a_wrong_address_gets_a_sentence(visit, site):
    code = site.host().code
    page = visit("?host=4")
    says(page, "trouble", "A room has one, two or three players a team.")
    page.goto(f"{site.url}?room=")
    says(page, "trouble", "Type the room's four-character code.")
    page.goto(f"{site.url}?room={code[:3]}0")
    says(page, "trouble", "There is no room")
    press(page, "End", "Backspace", code[3], "Enter")
    says(page, "turn", "Starting in")
