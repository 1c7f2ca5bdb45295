"""Node models: slicing, Verilator builds and the C++ kernel that joins them."""
