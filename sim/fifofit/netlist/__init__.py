"""Parsing RTL, and writing RTL around it."""
