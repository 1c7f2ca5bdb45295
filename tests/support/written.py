"""The designs of cases/written, which share one file of parts."""

import json
import re
import shutil
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases/written"


def written_case(name, folder):
    """Put a case in `folder`, with a parts.v of just the modules that it needs. Return `folder`."""
    ignored = shutil.ignore_patterns("expected.json")
    shutil.copytree(CASES / name, folder, ignore=ignored, dirs_exist_ok=True)
    texts = re.findall(r"\S.*?endmodule\n", (CASES / "parts.v").read_text(), re.S)
    unused = {re.search(r"^module (\w+)", text, re.M)[1]: text for text in texts}
    users = [path.read_text() for path in (CASES / name).glob("*.*v*")]
    for entity in re.findall(r"^entity (\w+)", "\n".join(users), re.M):
        del unused[entity]
    own = len(users)
    for text in users:  # which grows, as parts need parts
        instantiated = re.findall(r"^\s*(\w+) #\(", text, re.M)
        users += [unused.pop(module) for module in instantiated if module in unused]
    (folder / "parts.v").write_text("\n".join(users[own:]))
    return folder


def expected(name):
    return json.loads((CASES / name / "expected.json").read_text())
