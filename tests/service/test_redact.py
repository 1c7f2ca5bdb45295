import sys
import traceback

import pytest

import fifofit
from fifofit_service.redact import Redactor
from fifofit_service.settings import Settings

REDACTOR = Redactor(Settings(data_dir="/srv/my data", store="/mnt/shared"))


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("/srv/my data/scratch/w/1/tmp/node.sv:3:1: error", "<server>/node.sv:3:1: error"),
        ("cannot open '/mnt/shared/jobs/1/design'.", "cannot open '<server>/design'."),
        (f"g++ -I{sys.prefix}/gen -c a.cpp", "g++ -I<server>/gen -c a.cpp"),
        (f"in {fifofit.__file__}", "in <server>/__init__.py"),
        ("/other/venv/lib/python3.12/site-packages/x/y.py: no", "<server>/y.py: no"),
        ("/mnt/shared", "<server>"),
    ],
)
def test_our_paths_lose_their_folders(text, public):
    assert REDACTOR.text(text) == public == REDACTOR.text(public)


@pytest.mark.parametrize(
    "text", ["/tmp/finn_dev/w.dat is missing", "/mnt/shared2/a.v", "rtl/mnt/shared/a.v:3", "a / b"]
)
def test_the_designs_own_paths_stay(text):
    assert REDACTOR.text(text) == text


def test_only_the_errors_are_left_of_tracebacks():
    try:
        try:
            fifofit.size("", no_such_option=1)
        except fifofit.DesignError as error:
            raise ExceptionGroup("both", [error]) from error
    except ExceptionGroup:
        text = traceback.format_exc()

    public = REDACTOR.text(f"It stopped: {text}Try again.")

    assert public.startswith("It stopped: ") and public.endswith("Try again.")
    assert "[bad-option]" in public
    for part in ("Traceback", ".py", ", line ", "fifofit.size"):
        assert part not in public
    cut = text[text.index("_api.py") - 5 :]
    assert ".py" not in REDACTOR.text(f"It stopped: {cut}")
