import pytest

import check
from bootstrap import Failure
from check_wheel import wheel_faults


def skipping(python):
    raise check.Skipped("it needs a browser")


def test_every_check_runs_and_a_failure_is_named(capsys):
    with pytest.raises(Failure, match=r"failed: first\.$"):
        check.run_checks({"first": lambda _: False, "second": lambda _: True}, None, strict=False)
    summary = capsys.readouterr().out.splitlines()[-2:]
    assert [line.split()[-1] for line in summary] == ["FAILED", "passed"]


def test_a_skip_is_reported_and_fails_only_in_ci(capsys):
    check.run_checks({"page": skipping}, None, strict=False)
    assert "skipped: it needs a browser" in capsys.readouterr().out
    with pytest.raises(Failure, match="page"):
        check.run_checks({"page": skipping}, None, strict=True)


def test_without_node_the_page_check_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(check.Skipped, match=r"Node\.js"):
        check.CHECKS["page"](None)


def test_skipped_tests_are_read_from_the_report(tmp_path):
    (tmp_path / "report.xml").write_text(
        '<testsuite><testcase/><testcase><skipped type="pytest.skip" message="no Chromium"/>'
        '</testcase><testcase><skipped type="pytest.xfail" message="known"/></testcase></testsuite>'
    )
    assert check.skip_reasons(tmp_path / "report.xml") == ["no Chromium"]


def test_a_wheel_must_hold_the_package_and_nothing_else(tmp_path):
    for name in ("game/__init__.py", "game/py.typed", "game/__pycache__/a.nbi"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    names = ["game/__init__.py", "game-1.dist-info/RECORD", "agents/template.py"]
    faults = wheel_faults(names, tmp_path / "game")
    assert faults == ["lacks game/py.typed", "holds agents/template.py"]
