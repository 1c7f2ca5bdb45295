import ast
import runpy
from pathlib import Path

SCRIPT = runpy.run_path(Path(__file__).parents[2] / "scripts/error_codes.py")


def test_the_page_has_every_code_of_the_source_and_no_other():
    page = SCRIPT["PAGE"].read_text()

    assert page == SCRIPT["page"](page), "Run `python scripts/error_codes.py`."
    assert "|  |" not in page, "Write the missing meaning into docs/errors.md."


def test_codes_are_found_however_they_are_passed():
    source = """
def _fault(code: str, cause: str) -> ToolError:
    return ToolError(code=code, cause=cause)

def work(many):
    why, remedy = f"It has {many} parts.", ""
    raise DesignError(code="too-many" if many else "too-few", cause=why)
    raise _fault("broken", "It broke.")
    raise Refusal(404, "gone", "It left.", remedy)
"""
    assert set(SCRIPT["raised"](ast.parse(source))) == {
        ("DesignError", "too-many", "It has … parts."),
        ("DesignError", "too-few", "It has … parts."),
        ("ToolError", "broken", "It broke."),
        ("Refusal", "gone", "It left."),
    }
