"""The notebooks run in a real kernel, and their own asserts check what they say."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from oracles.tools import ROOT

NOTEBOOKS = ROOT / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws(path, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "outputs go stale, so clear them before a commit"
    imports = {line for cell in cells for line in re.findall(r"^(?:from|import) patsel.*", cell.source, re.M)}
    assert imports == {"from patsel import api"}

    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOKS}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    # IPython reports a drawing that raises as an output, and goes on.
    assert not [output for output in outputs if output.output_type == "error"]
    assert sum("<svg" in output.get("data", {}).get("text/html", "") for output in outputs) >= 3
