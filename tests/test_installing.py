"""The advice for an extra that is missing or broken."""

import shlex
import sys

import pytest

from agent import installing
from agent.cli import dask
from agent.errors import MissingExtra, needing_extra

NEEDS = {"clips": "clipspy", "dask": "distributed", "replays": "ms-toollib"}


@pytest.fixture
def advice(run, write, monkeypatch):
    """What `review` says of a binary replay. `library` is the source of a stand-in for it."""

    def advice(library=None):
        monkeypatch.setitem(sys.modules, "ms_toollib", None)
        if library:
            del sys.modules["ms_toollib"]
            monkeypatch.syspath_prepend(write("library/ms_toollib.py", library).parent)
        ran = run("review", write("game.evf", b"\3"))
        assert ran.status == 2 and ran.err.count("\n") == 1
        return ran.err.strip()

    return advice


def words(line):
    return [word.strip('"') for word in shlex.split(line, posix=sys.platform != "win32")]


@pytest.mark.parametrize("extra", NEEDS)
def test_pip_is_given_the_libraries_and_this_very_python(extra, monkeypatch):
    monkeypatch.setattr(installing, "find_spec", lambda name: True)
    *start, library = words(installing.install_command(extra))
    assert start == [sys.executable, "-m", "pip", "install"]
    assert library.startswith(NEEDS[extra]) and ">=" in library


def test_pipx_and_uv_get_their_own_commands(advice, write, monkeypatch):
    monkeypatch.setattr(installing, "find_spec", lambda name: None)
    assert "which is not installed. To install it, run: uv pip install --python " in advice()
    monkeypatch.setattr(sys, "prefix", write("venvs/mines/pipx_metadata.json", "{}").parent)
    assert "run: pipx inject mines " in advice()
    assert "run: pipx runpip mines install --force-reinstall " in advice("1 / 0")


def test_a_checkout_that_was_never_installed_is_named(monkeypatch):
    monkeypatch.setattr(installing, "PACKAGE", "never-installed")
    assert words(installing.install_command("clips"))[-1].endswith("[clips]")


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ("raise ImportError('DLL load\\nfailed')", "ImportError: DLL load failed"),
        ("import its_own_part", "ModuleNotFoundError: No module named 'its_own_part'"),
        ("raise OSError('wrong ELF class')", "OSError: wrong ELF class"),
    ],
)
def test_a_broken_extra_is_not_called_missing(advice, library, cause):
    assert f"is installed but does not load ({cause}). To install it again" in advice(library)


def test_an_old_ms_toollib_is_named(advice, monkeypatch):
    monkeypatch.setattr("agent.formats.replay.toollib.version", lambda name: "1.5.8")
    assert "ms-toollib 1.5.8 is too old" in advice("pass")


def test_the_site_tells_nobody_to_run_pip(monkeypatch):
    monkeypatch.setattr(sys, "platform", "emscripten")
    with pytest.raises(MissingExtra, match="on this site") as raised, needing_extra("clips", "it"):
        import not_installed  # noqa: F401
    assert "pip" not in str(raised.value)


def test_windows_gets_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    line = installing.command_line([r"C:\a\python.exe", r"C:\My Files", "clipspy<1.1", "a,b"])
    assert line == r'C:\a\python.exe "C:\My Files" "clipspy<1.1" "a,b"'


def test_the_dask_command_is_dasks_own_or_says_what_is_missing(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["minesweeper-dask", "worker", "--help"])
    with pytest.raises(SystemExit, match="0"):
        dask.main()
    assert "--nworkers" in capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert dask.main() == 2 and "needs the dask extra" in capsys.readouterr().err
