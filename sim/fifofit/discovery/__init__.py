"""Tells, by what they do, which of a design's stores are FIFOs that can be sized unasked."""
