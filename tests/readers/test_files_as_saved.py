"""Files as editors, Windows and simulators' scripts leave them give the same design."""

import codecs

import pytest

from support.reading import STAGE, TWO_STAGE_EDGES, TWO_STAGES, edges, read, write

NEEDS_MACROS = '`include "half.vh"\n' + STAGE.replace("W = 8", "W = `HALF * `TWO")
PROJECT = {
    "rtl/stage.v": NEEDS_MACROS,
    "rtl/my top.v": TWO_STAGES,
    "old/stage.v": "module stage; endmodule",
    "inc/half.vh": "`define HALF 4\n",
    "else/half.vh": "`define HALF 9\n",
    "fifofit.toml": "# the frame\n[words]\nin = 4\n",
}
LIST = '// sources\n+incdir+inc\n+define+TWO=2+UNUSED\nrtl/stage.v\n"rtl/my top.v"\n'
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "Latin-1": lambda text: (
        text.replace("sources", "Größe").replace("frame", "Größe").encode("latin-1")
    ),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_encodings_and_line_ends(tmp_path, form):
    files = {n: f"// sources\n{t}" if n.endswith((".v", ".vh")) else t for n, t in PROJECT.items()}
    saved = {name: SAVED[form](text) for name, text in (files | {"files.f": LIST}).items()}

    assert edges(read(write(tmp_path / "dossier été [1]", saved))) == TWO_STAGE_EDGES


@pytest.mark.parametrize(
    "lists",
    [
        {"files.f": "+incdir+.\\inc\n+define+TWO=2\n.\\rtl\\stage.v\nrtl\\my top.v\n"},
        {"sim/run.f": "-Iinc -DTWO=2 --top-module top -sv /* all\nof */ -y rtl # them\n"},
        {
            "sim/run.f": "+incdir+../inc \\\n -f inner.txt\n",
            "sim/inner.txt": "+define+TWO=2 ../rtl/*.v",
        },
        {
            "a.f": "-F b.f\n-f a.f",
            "b.f": "+incdir+$ROOT/inc +define+TWO=2\n${ROOT}/rtl",
            "x.v": "?",
        },
        {"files.f": LIST.replace("rtl/", "C:/work/chip/rtl/").replace("+inc\n", "+/home/x/inc\n")},
    ],
    ids=["Windows", "flags", "nested", "variables", "another machine"],
)
def test_file_lists(tmp_path, lists):
    write(tmp_path, PROJECT | lists)
    options = {"sources": ["a.f"]} if "a.f" in lists else {}

    assert edges(read(tmp_path, **options)) == TWO_STAGE_EDGES


def test_a_list_or_the_settings_may_be_the_path(tmp_path):
    write(tmp_path, PROJECT | {"files.f": LIST})

    for name in ("files.f", "fifofit.toml"):
        assert edges(read(tmp_path / name)) == TWO_STAGE_EDGES


def test_settings_can_say_what_a_list_does_and_flags_win(tmp_path):
    settings = "sources = ['rtl\\*.v']\ninclude-dirs = ['inc']\ndefines.TWO = 5\nwords.in = 4\n"
    write(tmp_path / "a[1]", PROJECT | {"fifofit.toml": settings})

    assert edges(read(tmp_path / "a[1]", defines={"TWO": 2})) == TWO_STAGE_EDGES
