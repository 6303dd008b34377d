"""The programs that docs/python.md shows run as they stand, one after another, as a reader would type them."""

import re
import shutil
import subprocess
import sys

from conftest import ROOT, run


def test_the_programs_of_the_manual_run(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 6
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "models" / "builtin", tmp_path / "models" / "builtin")
    run("ppotrain", "pareto", jobs=3, devices=4, updates=1, weights="55", dir=tmp_path / "runs" / "default_20_10")
    (tmp_path / "manual.py").write_text("\n".join(blocks))

    done = subprocess.run([sys.executable, "manual.py"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "method" in done.stdout  # the front's table
