import numpy as np
import pytest

import curling_env as ce
from curling_env.support.counts import check_count, parse_whole


def test_a_whole_number_is_read_however_it_is_written():
    for text in ("1000", "1_000", "1e3", "1E+3", "0.1e4", "1000.0", " +1000 ", "01000", "0x3e8"):
        assert parse_whole(text) == 1000
    assert parse_whole("1e23") == 10**23 and parse_whole("9007199254740993") == 2**53 + 1


@pytest.mark.parametrize("text", ["2.5", "1e-3", "1,000", "nan", "inf", "1e999999999", "", "ten"])
def test_other_text_is_refused(text):
    with pytest.raises(ce.InputError, match="whole number"):
        parse_whole(text)


def test_a_count_in_python_may_be_any_whole_number():
    for count in (1000, 1e3, np.int16(1000), np.float32(1000)):
        assert type(check_count("n", count, 1000)) is int and check_count("n", count, 1000) == 1000
    for count in (0, 1001, 2.5, True, "3", None, float("nan"), float("inf"), 10**400):
        with pytest.raises(ce.InputError, match="n must be a whole number from 1 to 1,000"):
            check_count("n", count, 1000)
