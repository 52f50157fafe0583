import shutil
from pathlib import Path

import curling_env as ce
from curling_env.support import fingerprint


def test_the_digest_follows_our_code_and_weights_but_not_their_place(tmp_path, monkeypatch):
    def digest_with(name, changed=None):
        ignored = shutil.ignore_patterns("__pycache__", "static")
        shutil.copytree(Path(ce.__file__).parent, tmp_path / name, ignore=ignored)
        if changed:
            with (tmp_path / name / changed).open("ab") as stream:
                stream.write(b" ")
        monkeypatch.setattr(fingerprint, "_PACKAGE", tmp_path / name)
        return fingerprint.package_digest.__wrapped__()

    ours = fingerprint.package_digest()
    assert digest_with("moved") == ours
    assert digest_with("code", "game/rules.py") != ours
    assert digest_with("weights", "agents/shipped/ppo.npz") != ours
