"""Runs one matcher three ways: in process, as generated Python, and as generated C++ with sanitizers."""

import importlib.util
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from oracles.matchers import read
from oracles.tools import missing, tool
from patsel.codegen import generate
from patsel.diagnostics import InputError
from patsel.matcher import CannotSelect

FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Werror"]
SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# The same checks, as traps and calls rather than inline reports. This cuts compile time by a third.
SANITIZE += ("-fsanitize-undefined-trap-on-error", "--param=asan-instrumentation-with-call-threshold=0")
# ASan's default exit code is 1, which would pass for a node that can't be selected.
SANITIZERS = {"ASAN_OPTIONS": "exitcode=70:detect_leaks=0"}


def gxx(*arguments, flags=SANITIZE, compiler="g++"):
    done = subprocess.run([tool(compiler), *FLAGS, *flags, *arguments], capture_output=True, text=True)
    if "nlohmann/json.hpp: No such file" in done.stderr:
        missing("nlohmann/json")
    assert done.returncode == 0, done.stderr[:4000]


def compile_all(sources, flags):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda source: gxx("-c", source, "-o", source.with_suffix(".o"), flags=flags), sources))
    return [source.with_suffix(".o") for source in sources]


def run(*command, data=b""):
    return subprocess.run(command, input=data, capture_output=True, env=SANITIZERS)


class Programs:
    """Generates a matcher into `directory`. Each `by_*` method returns an exit code and the output."""

    def __init__(self, matcher, directory, namespace="patsel", flags=SANITIZE, spellings=None):
        self.flags = flags
        self.matcher = matcher
        self.directory = directory
        for lang in ("cpp", "python"):
            self.generated = generate(matcher, lang, namespace, spellings=spellings)
            for name, text in self.generated.files.items():
                (directory / name).write_text(text, encoding="ascii")

    @cached_property
    def module(self):
        spec = importlib.util.spec_from_file_location("matcher", self.directory / "matcher.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    @cached_property
    def library(self):
        """The object files, without the example program."""
        return compile_all(
            sorted(set(self.directory.glob("*.cpp")) - {self.directory / "main.cpp"}), self.flags
        )

    @cached_property
    def binary(self):
        # The JSON library makes this the slowest file, and clang takes half the time. The flags are g++'s.
        compiler = "clang++-22" if not self.flags and shutil.which("clang++-22") else "g++"
        source, main = self.directory / "main.cpp", self.directory / "main.o"
        with ThreadPoolExecutor(1) as pool:
            compiled = pool.submit(gxx, "-c", source, "-o", main, flags=self.flags, compiler=compiler)
            objects = self.library
            compiled.result()
        gxx(*objects, main, "-o", self.directory / "matcher", flags=self.flags)
        return self.directory / "matcher"

    def by_select(self, data, mcpu=None, wave_size=None):
        try:
            return 0, self.matcher.select(read(self.matcher, data), mcpu, wave_size).json_text()
        except (InputError, CannotSelect) as error:
            return 2 if isinstance(error, InputError) else 1, ""

    def by_python(self, data, mcpu=None, wave_size=None):
        module = self.module
        try:
            return 0, module.select_dag(module.read_dag(data), mcpu=mcpu, wave_size=wave_size).json_text()
        except (module.Mistake, module.Stuck) as error:
            return 2 if isinstance(error, module.Mistake) else 1, ""

    def by_cpp(self, data, mcpu=None, wave_size=None):
        options = ["--mcpu", mcpu] * bool(mcpu) + ["--wave-size", str(wave_size)] * bool(wave_size)
        done = run(self.binary, "-", *options, data=data)
        assert done.returncode in (0, 1, 2) and bool(done.stderr) == bool(done.returncode), done.stderr
        return done.returncode, done.stdout.decode()

    def agreed(self, data, mcpu=None, wave_size=None):
        """Assert that the three matchers agree. Return their exit code and parsed JSON, if any."""
        status, text = expected = self.by_select(data, mcpu, wave_size)
        assert self.by_python(data, mcpu, wave_size) == expected, data[:2000]
        assert self.by_cpp(data, mcpu, wave_size) == expected, data[:2000]
        return status, json.loads(text or "null")
