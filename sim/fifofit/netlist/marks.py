"""What `instrument` leaves in a node's text for the slicer to find."""

SLICING_MACRO = "FIFOFIT_SLICING"
UNKNOWN = "fifofit_unknown"  # the attribute of a black box's outputs, which names its module
TRANSLATED_ARRAY = "fifofit_translated"  # of an array whose size a VHDL generic may have set
STOP = "fifofit_stop"  # printed in place of ending the simulation
