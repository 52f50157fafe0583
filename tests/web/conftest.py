import pytest

from tests.web.agents import Broken, OneEndOnly, Wide
from tests.web.serving import Site


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def site():
    with Site({"Wide": Wide(), "Short": OneEndOnly(), "Broken": Broken()}) as running:
        yield running
