import os
import subprocess
import sys

from tests.support.fields import ROOT


def test_the_wheel_works_outside_the_checkout(installed, tmp_path):
    code = f"""
from agent import __file__, cli
from agent.web import server, workbench
assert __file__.startswith({str(installed)!r})
assert cli.main(["solve"]) == cli.main(["solve", "--rules", "rules/minesweeper.clp"]) == 0
client = server.create_app(workbench.Workbench(None, "indexed", 1, None)).test_client()
for name in {[path.name for path in (ROOT / "agent/web/static").iterdir()]}:
    assert client.get("/static/" + name).status_code == 200
"""
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_a_users_own_rules_py_gets_a_clear_message(tmp_path):
    (tmp_path / "rules.py").write_text("raise SystemExit('it was run')")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    line = [sys.executable, "-m", "agent", "solve"]
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "rules.py hides" in done.stderr
