from importlib.metadata import distributions
from pathlib import Path

from packaging.specifiers import SpecifierSet


def test_every_installed_pin_accepts_debian_12s_python():
    pins = (Path(__file__).parents[1] / "constraints.txt").read_text().lower().replace("_", "-").split()
    pinned = [each for each in distributions() if f"{each.name}=={each.version}".lower().replace("_", "-") in pins]
    assert pinned
    assert [each.name for each in pinned if "3.11.2" not in SpecifierSet(each.metadata["Requires-Python"] or "")] == []
