"""Rooms as a class uses them: tabs that sleep, series of games, and people who are not there."""

from playwright.sync_api import expect

from tests.web.browser.pages import (
    HIDEABLE,
    click,
    expect_failed_requests,
    my_turn,
    press,
    saved,
    says,
)
from tests.web.browser.relay import Relay
from tests.web.browser.test_rooms import begin, code_of
from tests.web.serving import Site

# A suspended tab runs nothing, and its connection ends.
SUSPENDABLE = """
const Socket = WebSocket;
window.WebSocket = class extends Socket {
  constructor(url) { super(url); window.socket = this; }
};
window.suspend = () => {
  const { onclose } = socket;
  Object.assign(socket, { onclose: null, onmessage: null }).close();
  window.wake = onclose;
};
"""
SPEEDS = """async () => {
  const { Backlog } = await import("./js/backlog.js");
  const backlog = new Backlog(() => new Promise(() => {}));
  return [{}, null, null, {}].map((shot) => {
    backlog.add({ type: "throw", throw: { shot } });
    return backlog.speed("player");
  });
}"""


def play_to_the_end(clients, scorer):
    """Every stone is thrown away but the scorer's last, which stops in the house."""
    room = clients[0].room
    while room["phase"] == "playing":
        game = room["game"]
        counts = game["seat"] == scorer and game["position"]["thrown"] >= 6
        clients[game["seat"]].throw(game["turn"], *((0, 0.66) if counts else (0.65, 1)))
        for client in clients:
            room = client.until("throw", turn=game["turn"])["room"]


def test_the_link_gives_back_a_suspended_tabs_seat_and_the_old_tab_leaves_it(visit):
    with Site(missed_heartbeats=100) as site:
        asleep = visit(f"{site.url}?host=1", SUSPENDABLE)
        guest = begin(site, asleep)
        asleep.evaluate("suspend()")
        guest.until("room", event="dropped")
        fresh = asleep.context.new_page()
        fresh.goto(asleep.url)
        my_turn(fresh)
        asleep.evaluate("wake()")
        says(asleep, "trouble", "in use in another tab")
        press(fresh, "Space")
        assert guest.until("throw")["seat"] == 0
        assert fresh.evaluate(SPEEDS) == [1, 1, 1, 4]  # Skipped stones hurry nothing.
        asleep.context.close()


def test_a_watcher_gets_the_tally_and_every_game_though_the_players_leave(visit, site):
    players = [site.host(name="guard")]
    players.append(site.join(players[0].code, name="guard"))
    page = visit()
    page.get_by_label("Room code").fill(f"{site.url}?room={players[0].code}&watch")
    press(page, "Enter")
    expect(page.locator("#watching")).to_be_visible()

    for scorer in (1, None):
        site.clock.now += 3
        for player in players:
            player.until("room", event="started")
        play_to_the_end(players, scorer)
        if scorer:
            says(page, "result", "guard (Mint 1) wins")
        for player in players:
            player.send("rematch" if scorer else "leave")
        if scorer:
            players[0].until("room", event="rematch", seat=1)
    says(page, "result", "Everyone has left")
    says(page, "result", "A level game")
    says(page, "tally", "guard (Mint 1) leads 1\N{EN DASH}0 after 2 games, with 1 drawn")
    assert len(saved(page, "Save game")["throws"]) == 16
    click(page, "Games")
    first = saved(page, "Save game: Coral 0, Mint 2")
    assert first["players"] == {"coral": "guard (Coral 1)", "mint": "guard (Mint 1)"}


def test_a_start_waits_for_typing_and_for_another_tab_and_the_host_frees_a_seat(visit, site):
    page = visit("?host=1", HIDEABLE)
    guest = site.join(code_of(page))
    guest.send("away", away=True)
    click(page, "Free the seat of Mint 1, who is away")
    assert guest.until("error")["code"] == "seat_lost"
    says(page, "turn", "Waiting for 1 more")

    guest = site.join(guest.code)
    says(page, "turn", "Starting in")
    page.get_by_label("Your name").fill("Ann")
    assert guest.until("room", event="dropped")["room"]["seconds"] is None
    guest.until("room", event="returned")
    site.clock.now += 3
    my_turn(page)
    expect(page.locator("#players")).to_be_hidden()
    expect(page.locator("#sheet")).to_be_focused()

    guest.send("leave")
    says(page, "result", "You win by forfeit")
    page.evaluate("hide(true)")
    page.evaluate("again.click()")
    says(page, "turn", "Waiting for 1 more")
    guest = site.join(guest.code)
    assert (guest.room["phase"], guest.room["seconds"]) == ("countdown", None)


def test_when_both_sides_lose_the_network_nobody_is_told_of_a_win(visit, site, problems):
    with Relay(site) as relay:
        page = visit(f"{relay.url}?host=1")
        guest = begin(site, page)
        watcher = site.join(guest.code, watch=True)
        guest.socket.close()
        watcher.until("room", event="dropped", seat=1)
        site.clock.now += 5
        relay.drop()
        watcher.until("room", event="dropped", seat=0)
        site.clock.now += 31
        assert watcher.until("error")["last_game"] is None
        relay.mend()
        says(page, "trouble", "Both teams lost their connections, so nobody won")
        expect(page.locator("#result")).to_be_hidden()
        page.close()
    expect_failed_requests(problems)
