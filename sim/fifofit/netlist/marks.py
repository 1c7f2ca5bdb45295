"""What `instrument` leaves in a node's text for the slicer to find."""

SLICING_MACRO = "FIFOFIT_SLICING"
STOP = "fifofit_stop"  # printed in place of ending the simulation
