"""The dashboard, and the same view of one result as a page that stands alone."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
