"""Cutting nodes down to the logic that reaches a handshake, as programs for the engine."""
