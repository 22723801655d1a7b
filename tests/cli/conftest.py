import pytest

from patsel.cli import run

HEAD = 'include "AMDGPU.td"\n'


@pytest.fixture
def patsel(tmp_path, monkeypatch, capfd):
    """Runs a command line in a scratch directory, after writing `name_suffix=text` files there."""
    monkeypatch.chdir(tmp_path)

    def command(line, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(HEAD + text if name.endswith("td") else text)
        code = run(line.split())
        return code, *capfd.readouterr()

    return command
