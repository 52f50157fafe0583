import pytest
from websockets.exceptions import InvalidStatus

from curling_env.web.limits import RateLimit
from tests.web.serving import Site

NEW_GAME = {"seats": [None, None]}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "empty"},
        {"Content-Type": "text/plain"},
    ],
)
def test_another_sites_page_cannot_start_a_game(site, headers):
    before = site.status()
    assert site.http.post("games", json=NEW_GAME, headers=headers).status_code in (403, 415)
    assert site.status() == before


def test_another_sites_page_cannot_open_a_socket(site):
    with pytest.raises(InvalidStatus, match="403"):
        site.client(origin="http://elsewhere.example")
    assert site.client(origin=site.url.rstrip("/")).hello("host").seat == 0


def test_a_link_from_another_site_opens_the_page_but_a_frame_does_not(site):
    def get(destination):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        return site.http.get(site.url, headers=headers)

    assert (get("document").status_code, get("iframe").status_code) == (200, 403)
    assert "default-src 'self'" in get("document").headers["content-security-policy"]


def test_a_proxy_is_served_under_the_public_url_and_reports_its_clients():
    public = "https://curling.example/club/"
    with Site(public_url=public, requests_per_address=RateLimit(2, 1)) as site:

        def post(host, client):
            headers = {"Host": host, "Origin": "https://curling.example", "X-Forwarded-For": client}
            return site.http.post("games", json=NEW_GAME, headers=headers).status_code

        hosts = ["curling.example", f"127.0.0.1:{site.port}", "curling.example"]
        assert [post(host, "192.0.2.1") for host in hosts] == [200, 200, 429]
        assert post("curling.example", "192.0.2.2") == 200
        site.clock.now += 1
        assert post("curling.example", "192.0.2.1") == 200
        assert site.http.get("setup").json()["share_url"] == public
