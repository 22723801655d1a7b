"""An editable install finds every package, so only this notices one that a wheel would lack."""

import configparser

from oracles.tools import ROOT


def test_every_package_is_listed():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    found = {".".join(each.parent.relative_to(ROOT).parts) for each in ROOT.glob("patsel/**/__init__.py")}
    assert set(config["options"]["packages"].split()) == found | {"patsel.patterns"}
