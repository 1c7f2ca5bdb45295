"""The C++ kernel that steps slices, FIFOs and ports, and its end in Python."""
