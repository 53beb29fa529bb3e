"""The package as users install it, away from the checkout."""

import sys
import sysconfig
import zipfile

import pytest

import forewarn

from studies import command

pytestmark = pytest.mark.slow


def test_the_demo_runs_from_a_wheel_built_from_a_git_url(tmp_path):
    url = f"git+{forewarn.TEMPLATE.resolve().as_uri()}"
    command(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, url)
    [wheel] = tmp_path.glob("forewarn-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"forewarn"}

    command(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    command(python, "-m", "pip", "install", "--no-deps", wheel)
    # The dependencies are borrowed. A folder named in a .pth file has its own .pth files ignored,
    # so the editable install stays out of sight.
    [packages] = (tmp_path / "venv/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = command(python, "-c", "import forewarn; print(forewarn.TEMPLATE)", cwd=tmp_path)
    assert where.stdout.startswith(str(packages))

    done = command(tmp_path / "venv/bin/forewarn", "demo", cwd=tmp_path)
    assert "Version: v1" in done.stdout
    assert (tmp_path / "demo-study/reports/report.html").exists()
