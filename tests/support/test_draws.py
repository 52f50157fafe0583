import numpy as np
import pytest

from curling_env.support.draws import child_keys, game_keys
from curling_env.support.errors import InputError


def test_keys_are_splitmix64():
    assert child_keys(0, [0, 1]).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_no_two_seeds_share_a_game():
    seeds = [*range(50), 2**64, 2**64 + 1, 2**128]
    keys = np.concatenate([game_keys(seed, np.arange(100)) for seed in seeds])
    assert len(np.unique(keys)) == len(keys)


@pytest.mark.parametrize("seed", [-1, 1.5, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed"):
        game_keys(seed, 0)
