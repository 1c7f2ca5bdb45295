"""The command's exit statuses. Of two, the greater is the worse."""

from fifofit import DesignError, FifofitError, Report, ToolError

MET = 0
NOT_MET = 1
BAD_INPUT = 2
OUR_FAULT = 3
INTERRUPTED = 130


def status_of_report(report: Report) -> int:
    return MET if report.met else NOT_MET


def status_of_error(error: FifofitError) -> int:
    return BAD_INPUT if isinstance(error, DesignError) else OUR_FAULT


def as_fifofit_error(error: Exception) -> FifofitError:
    """Return `error` itself if it was raised on purpose, else a ToolError that describes it."""
    if isinstance(error, FifofitError):
        return error
    if isinstance(error, OSError) and error.strerror:
        return ToolError(
            code="system-error",
            place=str(error.filename or ""),
            cause=f"{error.strerror}.",
            remedy="Check the path, its permissions and the free space.",
        )
    return ToolError(
        code="internal-error",
        cause=f"{type(error).__name__}: {error}",
        remedy="This is a fault in fifofit. Run again with FIFOFIT_DEBUG=1 and report the output.",
    )
