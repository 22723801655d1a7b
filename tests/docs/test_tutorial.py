"""Follows the tutorial as a reader does."""

import subprocess

from tests.docs.pages import TUTORIAL, commands, environment


def test_each_command_prints_just_what_the_page_shows(tmp_path):
    (empty := tmp_path / "empty").mkdir()
    shell = {"cwd": empty, "env": environment(tmp_path / "bin"), "text": True}
    for command, shown in commands(TUTORIAL):
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **shell
        )
        assert done.stdout == (shown or ""), command
        assert done.returncode == any(word in done.stdout for word in ("refuted:", "error:")), command
    assert (empty / "out/matcher.py").exists()
