"""Running jobs: a pool of slots, each of which takes one job at a time from the DBOS queue."""
