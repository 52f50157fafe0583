from pathlib import Path
from types import SimpleNamespace

import torch

from curling_env.training.sb3.ties import load_ties

SAMPLE = Path(__file__).parents[1] / "samples" / "ties-1"


def test_a_stored_list_of_weights_comes_back_as_a_fresh_networks_own():
    model = SimpleNamespace(net=torch.nn.Linear(1, 1))
    weight, bias = load_ties(model, ["decayed"], SAMPLE)["decayed"]
    assert weight is model.net.weight
    assert bias is model.net.bias
