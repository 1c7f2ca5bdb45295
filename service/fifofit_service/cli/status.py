"""The command's exit statuses. Of two, the greater is the worse."""

from fifofit import DesignError, FifofitError, Report

MET = 0
NOT_MET = 1
BAD_INPUT = 2
OUR_FAULT = 3
INTERRUPTED = 130


def status_of_report(report: Report) -> int:
    return MET if report.met else NOT_MET


def status_of_error(error: FifofitError) -> int:
    return BAD_INPUT if isinstance(error, DesignError) else OUR_FAULT
