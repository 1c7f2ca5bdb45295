"""The wheel holds all that fifofit needs, and works far from this checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from support.command import case_flags
from support.service import CASES

ROOT = Path(__file__).parents[2]
PLACES = {
    "sim/fifofit": "fifofit",
    "service/fifofit_service": "fifofit_service",
    "rtl": "fifofit/rtl",
}


def output_of(*argv, cwd):
    return subprocess.check_output(argv, cwd=cwd, text=True)


def test_the_wheel_holds_every_file_and_sizes_a_design(tmp_path):
    output_of(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")

    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {
        f"{package}/{file.relative_to(ROOT / folder)}"
        for folder, package in PLACES.items()
        for file in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in file.parts and file.suffix != ".swp"
    }

    # The new environment borrows our dependencies, but not the file that points at the checkout.
    venv.create(home := tmp_path / "venv", symlinks=True)
    python, fifofit = home / "bin/python", home / "bin/fifofit"
    pip = [sys.executable, "-m", "pip", "--python", python]
    output_of(*pip, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = output_of(python, "-c", "import fifofit; print(fifofit.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(home)

    design = [CASES / "residual", *case_flags("residual")]
    out = output_of(fifofit, "size", *design, "--json", "--html", "page.html", cwd=tmp_path)
    output_of(fifofit, "example", "mlp", "example", cwd=tmp_path)

    assert json.loads(out)["interval_cycles"] == 154
    assert (tmp_path / "example/lib/stream_fifo.sv").is_file()
