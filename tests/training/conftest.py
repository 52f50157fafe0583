import pytest

from curling_env.training import monitor


@pytest.fixture
def no_curve(monkeypatch):
    """Drawing is most of a small run's time."""
    monkeypatch.setattr(monitor, "plot_curve", lambda *_: None)
