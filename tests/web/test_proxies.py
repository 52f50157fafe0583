"""`--join` and proxies. Nothing here connects beyond loopback, or asks a name server."""

import asyncio
import os
import select
import socket
import socketserver
import threading

import pytest

from curling_env.support.errors import InputError
from curling_env.web.rooms.client import RoomClient
from curling_env.web.rooms.proxies import uses_proxy
from tests.web.agents import Wide
from tests.web.serving import Site

NAMES = {
    "localhost": ["127.0.0.1"],
    "127.0.0.1": ["127.0.0.1"],
    "teacher": ["192.168.1.20", "fe80::1%eth0"],
    "both.example": ["10.0.0.1", "9.9.9.9"],
}


@pytest.fixture(autouse=True)
def _only_known_names(monkeypatch):
    def look_up(host, port, *_, **__):
        if host not in NAMES:
            raise socket.gaierror("Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (a, port)) for a in NAMES[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def site():
    with Site(names=["curling.example"]) as running:
        yield running


@pytest.fixture
def proxy(site):
    """An HTTP proxy that notes what it is asked for, and leads only to the test's own server."""

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            server.asked.append(self.request.recv(4096).split()[1].decode())
            if server.asked[-1] != "curling.example:80":
                return self.request.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
            with socket.create_connection(("127.0.0.1", site.port)) as onward:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                ends = {self.request: onward, onward: self.request}
                while data := (ready := select.select(ends, [], [])[0][0]).recv(65536):
                    ends[ready].sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.asked, server.place = [], f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def refusal(place):
    """What joining a missing room says. "There is no room" is the server's own answer."""
    with pytest.raises(InputError) as caught:
        asyncio.run(RoomClient(f"{place}/?room=0000", "One", Wide(), 1, print).play())
    return str(caught.value)


def test_only_public_servers_go_through_a_proxy(monkeypatch):
    direct = ["127.0.0.9", "[::1]", "10.1.2.3", "172.16.0.1", "192.168.1.20", "169.254.7.7"]
    direct += ["100.64.0.1", "[fd00::1]", "[::ffff:10.0.0.1]", "a.localhost", "Lab.local."]
    direct += ["teacher", "exempt.example"]
    public = ["9.9.9.9", "172.32.0.1", "[2620:fe::fe]", "unknown.example", "both.example"]
    assert not uses_proxy("ws://9.9.9.9/rooms")
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "exempt.example")
    assert [host for host in direct + public if uses_proxy(f"ws://{host}:8000/rooms")] == public


@pytest.mark.parametrize(
    ("name", "scheme"), [("https_proxy", "http"), ("HTTP_PROXY", "http"), ("socks_proxy", "socks5")]
)
def test_a_server_on_this_machine_is_reached_directly(monkeypatch, site, proxy, name, scheme):
    monkeypatch.setenv(name, f"{scheme}://{proxy.place}")
    for host in ("127.0.0.1", "localhost"):
        assert "no room" in refusal(f"{host}:{site.port}")
    assert proxy.asked == []


def test_a_public_server_is_reached_through_the_proxy(monkeypatch, proxy):
    monkeypatch.setenv("https_proxy", f"http://{proxy.place}")
    assert "no room" in refusal("curling.example")
    assert "through the proxy: proxy rejected connection: HTTP 403" in refusal("other.example")
    assert proxy.asked == ["curling.example:80", "other.example:80"]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("socks5://{}", "pip install"),
        ("socks5h://me:secret@{}", "A SOCKS proxy needs"),
        ("ftp://me:secret@{}", "not like http://HOST:PORT"),
        ("http://me:secret@{}x", "not like http://HOST:PORT"),
    ],
)
def test_an_unusable_proxy_gets_a_sentence(monkeypatch, proxy, address, words):
    monkeypatch.setenv("https_proxy", address.format(proxy.place))
    said = refusal("curling.example")
    assert words in said and "curling.example to no_proxy" in said and "secret" not in said
