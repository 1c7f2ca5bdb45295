"""What `instrument` leaves in a node's text for the slicer to find."""

SLICING_MACRO = "FIFOFIT_SLICING"
UNKNOWN = "fifofit_unknown"  # the attribute of a black box's outputs, which names its module
INOUT = "an inout pin"  # in place of that name, of what may be driven from outside its module
TRANSLATED = "fifofit_translated"  # of a module or an array that VHDL generics may have shaped
STOP = "fifofit_stop"  # printed in place of ending the simulation
