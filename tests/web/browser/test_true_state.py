"""What is on the screen is what the server has, and what would be saved."""

import json

from playwright.sync_api import expect

from tests.web.browser.pages import (
    click,
    drag,
    expect_failed_requests,
    my_turn,
    on_screen,
    open_file,
    press,
    saved,
    says,
    throw,
)
from tests.web.serving import AWAY, DRAW, play_out, start

ON_THE_BUTTON = "Mint on the button."
# The wait between throws is shorter than this, and a draw takes longer.
PAUSE_AS_A_STONE_SLIDES = """async () => {
  play.click();
  await new Promise((resolve) => setTimeout(resolve, 800));
  play.click();
}"""


def played(site, shots, **rules):
    """The page's address for a game of two people, and its record."""
    game = start(site, None, None, **rules)
    play_out(site, game, shots)
    return f"?game={game.split('/')[1]}", site.http.get(f"{game}/record").json()


def test_a_replay_holds_each_ends_last_stones_and_the_coach_keeps_up(visit, site):
    _, record = played(site, [AWAY, DRAW, DRAW], stones_per_team=1, ends=3)
    page = visit(reduced_motion="no-preference")
    open_file(page, "Open a saved game", json.dumps(record))
    page.locator("#slider").fill("1")
    click(page, "Next throw")
    says(page, "banner", "Mint scores 1")
    assert (on_screen(page)["stones"], page.inner_text("#progress")) == (ON_THE_BUTTON, "2 / 3")
    click(page, "Play")
    click(page, "Pause")
    assert on_screen(page)["stones"] == ON_THE_BUTTON

    click(page, "Previous throw")
    click(page, "Coach")
    says(page, "coach-chance", "Level")
    advice = page.inner_text("#coach")
    page.evaluate(PAUSE_AS_A_STONE_SLIDES)
    says(page, "coach-chance", "Level")
    assert page.inner_text("#coach") == advice
    says(page, "progress", "1 / 3")
    page.locator("#slider").fill("3")
    says(page, "banner", "Saved before the end")


def test_a_finished_game_and_a_forfeit_reopen_as_they_ended(visit, site):
    address, _ = played(site, [AWAY, DRAW], stones_per_team=1, ends=1)
    page = visit(address)
    says(page, "result", "Mint wins")
    assert on_screen(page)["stones"] == ON_THE_BUTTON and "Mint scores 1" in on_screen(page)["log"]
    page.get_by_role("link", name="Menu").click()
    _, record = played(site, [AWAY, DRAW])
    open_file(page, "Open a saved game", json.dumps({**record, "about": {"forfeit": "mint"}}))
    page.locator("#slider").fill("2")
    says(page, "banner", "Coral wins by forfeit")


def test_the_editor_shows_its_rules_and_saves_only_what_it_shows(visit, site, problems):
    rules = {"ends": 1, "stones_per_team": 2, "hog_rule": True, "free_guard_zone": 2}
    address, record = played(site, [AWAY, DRAW, AWAY], **rules)
    page = visit(address)
    my_turn(page)
    click(page, "Editor")
    says(page, "in-force", "hog rule, free guard zone of 2")
    page.get_by_role("checkbox", name="Hog rule").uncheck()
    expect(page.locator("#in-force")).not_to_contain_text("hog")
    stones = page.get_by_role("spinbutton", name="Stones a team")
    stones.fill("1")
    press(page, "Tab")
    says(page, "toast", "at most 1 can have been")
    expect(stones).to_have_value("2")
    says(page, "turn", "Mint's turn")
    assert saved(page, "Save position")["rules"] == {k: rules[k] for k in rules if k != "hog_rule"}

    page.get_by_label("Aim", exact=True).click()
    drag(page, (0, -300), (170, -450))
    says(page, "banner", "Mint wins")
    page.reload()
    says(page, "log", "Mint scores 1")
    click(page, "Save position")
    says(page, "toast", "The game is over")
    assert on_screen(page)["stones"] == ON_THE_BUTTON
    click(page, "Undo")
    says(page, "turn", "Mint's turn")
    assert on_screen(page)["log"] == ""
    open_file(page, "Open", json.dumps(record))
    says(page, "toast", "is a saved game")
    says(page, "in-force", "hog rule")
    expect_failed_requests(problems)


def test_the_menu_changes_no_choice_in_silence(visit):
    page = visit()
    page.get_by_text("House rules", exact=False).first.click()
    ends = page.locator("#rules [name=ends]")
    ends.fill("1")
    page.get_by_label("Coral's agent").select_option("short")
    ends.fill("3")
    says(page, "watch-fault", "Short cannot play under these rules.")
    click(page, "Watch")
    ends.press_sequentially("0")
    says(page, "rules-fault", "Ends must be a whole number from 1 to 20.")
    page.get_by_role("link", name="Easy").click()
    expect(ends).to_be_focused()
    page.get_by_label("Room code").fill("  ")
    press(page, "Enter")
    says(page, "join-fault", "four-character code")
    assert "?" not in page.url


def test_a_throw_from_a_stale_tab_gets_a_word(visit, site, problems):
    page = visit("?players=2")
    my_turn(page)
    site.post(f"games/{page.url.split('=')[1]}/throw", turn=0, **AWAY)
    throw(page)
    says(page, "toast", "that throw was not played")
    says(page, "log", "Coral: 100%")
    page.get_by_role("link", name="Menu").click()
    page.get_by_role("link", name="Back to your game").click()
    says(page, "turn", "Mint's turn")
    expect_failed_requests(problems)
