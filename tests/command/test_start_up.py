"""What keeps the start of a process short."""

import gc
import subprocess
import sys
from importlib.metadata import version

import pytest

import fifofit
from fifofit.importing import uncollected
from fifofit.toolchain.packages import version_of


def imported_by(statement):
    program = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_the_command_imports_no_stage_before_it_needs_one():
    heavy = {"numpy", "pyslang", "highspy", "tarfile", "fifofit.job", "fastapi", "httpx"}

    assert not heavy & imported_by("import fifofit_service.cli.size")


def test_a_field_is_described_by_the_string_below_it():
    class Later(fifofit.Options):
        extra: int = 0

    described = "Whether a wire may be given a FIFO."
    assert fifofit.Options.model_fields["insert"].description == described
    assert Later.model_json_schema()["properties"]["insert"]["description"] == described
    assert fifofit.Report.model_fields["verdict"].description is None


def test_importing_leaves_frozen_objects_frozen():
    gc.freeze()
    try:
        with uncollected():
            pass
        assert gc.get_freeze_count() and gc.isenabled()
    finally:
        gc.unfreeze()


@pytest.mark.parametrize("package", ["pyslang", "pyosys", "numpy", "scipy", "highspy", "fifofit"])
def test_a_version_is_that_of_the_metadata(package):
    assert version_of(package) == version(package)
