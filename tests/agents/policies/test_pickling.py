"""What can be scored can be saved and sent to workers, and needs none of its author's modules."""

import importlib
import io
import pickle
import shutil
import sys

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from tests.agents.files.test_neighbours import AGENT
from tests.agents.policies.tools import throw

TOOLS = "WEIGHT = 0.6\ndef press():\n    global WEIGHT\n    WEIGHT = 0.7"
CACHED = """import functools
@functools.cache
def tenths(count):
    return 1 + tenths(count - 1) if count else 0
class Table:
    @functools.cached_property
    def count(self):
        return 7
"""
LAYOUTS = {
    "in a method": ("", "from tools import WEIGHT as weight", {"tools.py": "WEIGHT = 0.7"}),
    "by import_module": (
        "import importlib",
        "weight = importlib.import_module('tools').WEIGHT",
        {"tools.py": "WEIGHT = 0.7"},
    ),
    "through another": (
        "",
        "import tools; weight = tools.weight()",
        {"tools.py": "def weight():\n    import deep\n    return deep.W", "deep.py": "W = 0.7"},
    ),
    "in a circle": (
        "import tools",
        "weight = tools.deep.tools.WEIGHT",
        {"tools.py": "import deep\nWEIGHT = 0.7", "deep.py": "import tools"},
    ),
    "a package": (
        "",
        "import tools.draw; weight = tools.draw.weight()",
        {
            "tools/draw.py": "def weight():\n    from . import table\n    return table.WEIGHT",
            "tools/table.py": "WEIGHT = 0.7",
        },
    ),
    "one class, early and late": (
        "from tools import Kind\nMINE = Kind()",
        "import tools; weight = 0.7 if isinstance(MINE, tools.Kind) else 0.1",
        {"tools.py": "class Kind: pass"},
    ),
    "changed after its import": (
        "import tools as early; early.press(); del early",
        "import tools; weight = tools.WEIGHT",
        {"tools.py": TOOLS},
    ),
    "changed in play": (
        "import tools",
        "tools.press(); weight = tools.WEIGHT",
        {"tools.py": TOOLS},
    ),
    "cached": (
        "from tools import Table, tenths",
        "weight = tenths(Table().count) / 10",
        {"tools.py": CACHED},
    ),
    "optional": (
        "",
        "try: import not_there\n        except ImportError: weight = 0.7",
        {},
    ),
}


@pytest.fixture
def author(tmp_path, monkeypatch):
    """Writes and imports an author's modules. Calling what it returns makes them vanish."""
    home = tmp_path / "home"

    def forget():
        shutil.rmtree(home, ignore_errors=True)
        for name in [
            name for name in sys.modules if name.split(".")[0] in ("bot", "tools", "deep")
        ]:
            del sys.modules[name]

    def write(top, inside, files):
        for name, text in {"bot.py": AGENT.format(top=top, inside=inside), **files}.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        monkeypatch.syspath_prepend(home)
        return importlib.import_module("bot").Bot(), forget

    yield write
    forget()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_agent_takes_its_authors_modules_along(layout, author, tmp_path, monkeypatch):
    agent, forget = author(*LAYOUTS[layout])
    ce.save_agent(agent, tmp_path / "once.agent")
    sent = pickle.dumps(Player.of(agent))
    forget()
    monkeypatch.setitem(sys.modules, "tools", readers_own := type(sys)("tools"))
    ce.save_agent(ce.make_agent(tmp_path / "once.agent"), tmp_path / "twice.agent")
    for same in (pickle.loads(sent).make(), *map(ce.make_agent, tmp_path.glob("*.agent"))):
        assert throw(same) == (0, 0.7)
    assert sys.modules["tools"] is readers_own
    assert "deep" not in sys.modules


def test_saving_says_so_if_a_modules_name_is_computed(author, tmp_path):
    inside = "weight = importlib.import_module('TOOLS'.lower()).WEIGHT"
    agent, _ = author("import importlib", inside, {"tools.py": TOOLS})
    with pytest.warns(UserWarning, match="Bot.choose works out the name of a module"):
        ce.save_agent(agent, tmp_path / "bot.agent")


def test_a_module_that_pickle_refuses_is_imported_by_workers_and_saved_as_source(author, tmp_path):
    agent, forget = author(
        "import threading; LOCK = threading.Lock()", "with LOCK: weight = 0.7", {}
    )
    assert throw(pickle.loads(pickle.dumps(Player.of(agent))).make()) == (0, 0.7)
    with pytest.raises(ce.InputError, match=r"put it in a .py file, and save it by that name"):
        ce.save_agent(agent, tmp_path / "bot.agent")
    ce.save_agent(tmp_path / "home" / "bot.py", tmp_path / "bot.agent")
    forget()
    assert throw(ce.make_agent(tmp_path / "bot.agent")) == (0, 0.7)


def exported(torch, network, example):
    return torch.export.export(network, (example,))


def onnx_session(torch, network, example):
    onnxruntime = pytest.importorskip("onnxruntime")
    torch.onnx.export(network, (example,), stream := io.BytesIO(), dynamo=False)
    session = onnxruntime.InferenceSession(stream.getvalue())
    name = session.get_inputs()[0].name
    return lambda seen: session.run(None, {name: seen.numpy()})[0]


def program(*arguments):
    whole = exported(*arguments)
    return lambda seen: whole.module()(seen)


FORMS = {
    "traced": lambda torch, network, example: torch.jit.trace(network, example),
    "scripted": lambda torch, network, _: torch.jit.script(network),
    "a scripted method": lambda torch, network, _: torch.jit.script(network).forward,
    "exported": lambda *arguments: exported(*arguments).module(),
    "an exported program": program,
    "compiled": lambda torch, network, _: torch.compile(network, backend="eager"),
    "a compiled function": lambda torch, network, _: torch.compile(
        network.forward, backend="eager"
    ),
    "parametrised": lambda torch, network, _: torch.nn.utils.parametrizations.weight_norm(network),
    "an ONNX session": onnx_session,
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("form", FORMS)
def test_a_network_that_pickle_refuses_is_saved_and_sent(form, tmp_path):
    torch = pytest.importorskip("torch")
    plain = torch.nn.Linear(54, 2)
    network = FORMS[form](torch, plain, torch.zeros(1, 54))

    def agent_of(network):
        return ce.agent_from_policy(lambda seen: network(torch.from_numpy(seen)[None])[0])

    state = ce.GameState.new().play(ce.Shot(0.02, 0.66))
    expected = throw(agent_of(plain), state)
    ce.save_agent(agent := agent_of(network), tmp_path / "net.agent")
    sent = pickle.loads(pickle.dumps(Player.of(agent))).make()
    for same in (agent, sent, ce.make_agent(tmp_path / "net.agent")):
        np.testing.assert_allclose(throw(same, state), expected, atol=1e-5)
