"""On PYTHONPATH, makes each attempt at a job last long enough for a test to catch it."""

import os
import time

os.register_at_fork(after_in_child=lambda: time.sleep(0.7))
