"""Programs that tests need, installed from conda-forge when the machine lacks them."""

import asyncio
import shutil
from pathlib import Path

import platformdirs
import rattler
from filelock import FileLock


def conda_program(spec, name, search=None):
    """Return the program `name`: from `search` or PATH, else from the package that `spec` names."""
    if found := shutil.which(name, path=search):
        return Path(found)
    prefix = platformdirs.user_cache_path("fifofit-tests", ensure_exists=True) / name

    async def install():
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=virtual)
        await rattler.install(records, prefix, show_progress=False)

    with FileLock(f"{prefix}.lock"):
        if not (prefix / ".complete").exists():
            asyncio.run(install())
            (prefix / ".complete").touch()
    return prefix / "bin" / name
