"""Curves, phase shifts, search and proof, on top of a simulator protocol."""
