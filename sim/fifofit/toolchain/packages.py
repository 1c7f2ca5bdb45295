"""Tells of installed Python packages without importing them."""

import importlib.util
from pathlib import Path


def folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"No package named {package!r}", name=package)
    return Path(next(iter(spec.submodule_search_locations)))


def version_of(package: str) -> str:
    """Take it from the name of the metadata's folder, as the files in it are slow to parse."""
    match [each.stem for each in folder_of(package).parent.glob(f"{package}-*.dist-info")]:
        case [name]:
            return name.partition("-")[2]
    from importlib.metadata import version

    return version(package)
