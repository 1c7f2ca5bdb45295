"""The ways into fifofit: the command, the HTTP service and its client."""
