"""The smallest FIFO depths that keep a streaming RTL design at full throughput."""

from fifofit.importing import uncollected

with uncollected():
    from fifofit._api import check, inspect, size
    from fifofit.cosim.job import cosim
    from fifofit.cosim.result import CosimEdge, CosimFailure, CosimReport
    from fifofit.curves import Curve, Curves
    from fifofit.errors import Cancelled, DesignError, FifofitError, ToolError
    from fifofit.export import Export, export
    from fifofit.inspection import Inspection
    from fifofit.options import Options
    from fifofit.progress import Progress
    from fifofit.report import EdgeDepth, EdgeReport, NodeReport, Report, SettingValue

__all__ = [
    "Cancelled",
    "CosimEdge",
    "CosimFailure",
    "CosimReport",
    "Curve",
    "Curves",
    "DesignError",
    "EdgeDepth",
    "EdgeReport",
    "Export",
    "FifofitError",
    "Inspection",
    "NodeReport",
    "Options",
    "Progress",
    "Report",
    "SettingValue",
    "ToolError",
    "check",
    "cosim",
    "export",
    "inspect",
    "size",
]
