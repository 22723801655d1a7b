"""The notebooks run in a real kernel, and their own asserts check what they say."""

import re

import nbformat
import pytest

from oracles.tools import ROOT
from tests.notebooks.refresh import NOTEBOOKS, executed


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_holds_the_outputs_of_a_new_run(path, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    stored = nbformat.read(path, as_version=4)
    nbformat.validate(stored)
    cells = [cell for cell in stored.cells if cell.cell_type == "code"]
    imports = {line for cell in cells for line in re.findall(r"^(?:from|import) patsel.*", cell.source, re.M)}
    assert imports == {"from patsel import api"}
    outputs = [output for cell in cells for output in cell.outputs]
    # IPython reports a drawing that raises as an output, and goes on.
    assert not [output for output in outputs if output.output_type == "error"]
    assert sum("<img" in output.get("data", {}).get("text/html", "") for output in outputs) >= 3
    assert f"{ROOT}/" not in path.read_text()

    assert executed(path) == stored, "run `python -m tests.notebooks.refresh`"
