"""What comes out of the parser's process when it fails, or is given more than it can hold."""

import logging

import pytest

from fifofit import Options, ToolError
from fifofit.readers.opening import ask_child
from fifofit.toolchain.launch import Launcher
from support.reading import STAGE, TWO_STAGES, write


def test_a_traceback_goes_to_the_log_and_not_into_the_message(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    design = write(tmp_path / "design", {"a.v": STAGE + TWO_STAGES})

    with pytest.raises(ToolError) as caught:  # this child needs a report.json
        ask_child("fifofit.export.rtl_child", design, Options(), tmp_path, Launcher())

    assert caught.value.cause == "The parser stopped with FileNotFoundError."
    assert "/" not in str(caught.value)
    assert "Traceback" in caplog.text
