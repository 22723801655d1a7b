"""Runs the notebooks, and stores their outputs: `python -m tests.notebooks.refresh`."""

import base64
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from oracles.tools import ROOT

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def executed(path: Path) -> nbformat.NotebookNode:
    """The notebook with the outputs of a new run, in the form in which it is stored."""
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, resources=resources, record_timing=False, coalesce_streams=True).execute()
    notebook.metadata.language_info = {"name": "python"}  # Without the kernel's versions.
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        data = output.get("data", {})
        if len(data) > 1:
            del data["text/plain"]  # The `repr` beside a drawing is long, and may have an address.
        if "text/html" in data:
            data["text/html"] = re.sub("<svg.*?</svg>", _as_image, data["text/html"])
    return notebook


def _as_image(svg: re.Match[str]) -> str:
    """GitHub's viewer sanitizes inline SVG, and shows an image whole."""
    return f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg[0].encode()).decode()}">'


if __name__ == "__main__":
    for path in NOTEBOOKS:
        nbformat.write(executed(path), path)
