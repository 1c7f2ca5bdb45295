"""Runs the command as `python -m fifofit_service.cli`."""

from fifofit_service.cli import main

main(prog_name="fifofit")
