"""What `instrument` leaves in a node's text for the slicer to find."""

SLICING_MACRO = "FIFOFIT_SLICING"
UNKNOWN = "fifofit_unknown"  # the attribute of a black box's outputs, which names its module
STOP = "fifofit_stop"  # printed in place of ending the simulation
