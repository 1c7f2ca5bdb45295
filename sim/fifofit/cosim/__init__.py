"""The unsliced RTL, simulated with real data."""
