"""What a contained command can and cannot do. Each denial has a control without the sandbox."""

import os
import socket
import subprocess
import sys
import threading

import psutil
import pytest

from fifofit import Cancelled, DesignError, ToolError
from fifofit.progress import Monitor
from fifofit.toolchain import sandbox, tools
from fifofit.toolchain.launch import Command, Host, Launcher
from fifofit.toolchain.limits import Limits
from fifofit.toolchain.sandbox import Sandbox, choose_mechanism
from support.programs import conda_program
from support.waiting import gone, until


@pytest.fixture(params=["bubblewrap", "landlock"])
def mechanism(request, monkeypatch):
    bwrap = conda_program("bubblewrap", "bwrap")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{bwrap.parent}")
    return request.param


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job").mkdir()
    return tmp_path / "job"


def python(code, folder, box=None, reads=()):
    argv = [sys.executable, "-I", "-S", "-c", f"import os\n{code}"]
    return Launcher(host=Host(sandbox=box)).run(Command(argv=argv, folder=folder, reads=reads))


def test_a_command_has_its_folder_its_reads_and_our_packages(mechanism, folder, tmp_path):
    (tmp_path / "given").write_text("given")
    code = "import fifofit.errors, shutil; shutil.copy2('../given', 'copy')"
    command = Command(argv=[sys.executable, "-c", code], folder=folder, reads=[tmp_path / "given"])

    assert Launcher(host=Host(sandbox=Sandbox(mechanism, folder))).run(command).output == ""
    assert (folder / "copy").read_text() == "given"


@pytest.mark.parametrize(
    "code",
    [
        "open('../marker').read()",
        "assert 'marker' in os.listdir('..')",
        "open('../planted', 'w')",
        "open('../given', 'a')",
        "os.truncate('../marker', 0)",
        "os.open('../given', os.O_RDONLY | os.O_TRUNC)",
        "os.unlink('../marker')",
        "os.symlink('../marker', 'result')",
        "os.link('../given', 'result')",
        "os.mkfifo('result')",
        "os.environ['FIFOFIT_TEST_SECRET']",
        "open('/proc/{pid}/environ').read()",
        "os.kill({pid}, 0)",
        "os.setsid()",
        "os.setpgid(0, 0)",
        "import socket; socket.create_connection({tcp})",
        "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
        "import socket; socket.socket(socket.AF_UNIX).connect('../listener')",
    ],
)
def test_denied(mechanism, folder, tmp_path, monkeypatch, code):
    monkeypatch.setenv("FIFOFIT_TEST_SECRET", "1")
    monkeypatch.chdir(tmp_path)
    for name in ("marker", "given"):
        (tmp_path / name).write_text(name)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("listener")
        unix.listen()
        code = code.format(pid=os.getpid(), tcp=tcp.getsockname(), udp=udp.getsockname())

        contained = python(code, folder, Sandbox(mechanism, folder), [tmp_path / "given"])

        assert "Traceback" in contained.output
        assert (tmp_path / "given").read_text() == "given"
        assert python(code, folder).status == 0


def test_modes_and_dates_of_other_files_stay(mechanism, folder, tmp_path):
    (marker := tmp_path / "marker").touch()
    before = marker.stat()
    code = "os.chmod('../marker', 0o777); os.utime('../marker', (0, 0))"

    assert python(code, folder, Sandbox(mechanism, folder), [marker]).status == 0
    assert (marker.stat().st_mode, marker.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_a_program_can_be_built_and_then_run(mechanism, folder):
    toolchain = tools.find_toolchain(Monitor())
    (folder / "main.cpp").write_text("int main() { return 7; }")
    launcher = Launcher(host=Host(sandbox=Sandbox(mechanism, folder)))
    build = [toolchain.compiler, "main.cpp", "-o", "main"]

    assert launcher.run(Command(argv=build, folder=folder, env=toolchain.env)).output == ""
    assert launcher.run(Command(argv=[folder / "main"], folder=folder)).status == 7


SLEEP = "\nimport time; time.sleep(120)"


@pytest.mark.parametrize(
    ("limit", "most", "code", "named"),
    [
        ("cpu_seconds", 1, "while True: pass", "CPU time"),
        ("memory_bytes", 200 << 20, "held = b'x' * (300 << 20)" + SLEEP, "memory"),
        ("processes", 10, "for _ in range(4): os.fork()" + SLEEP, "10 processes"),
        ("disk_bytes", 1 << 20, "open('a', 'wb').write(bytes(2 << 20))", "disk"),
        ("disk_bytes", 1 << 20, "for n in range(99): open(str(n), 'w')" + SLEEP, "disk"),
        (
            "disk_bytes",
            1 << 20,
            "held = [open(n, 'wb') for n in 'ab']\n"
            "for f in held: os.unlink(f.name); f.write(bytes(600_000))" + SLEEP,
            "disk",
        ),
    ],
)
def test_limits(mechanism, folder, limit, most, code, named):
    most += psutil.Process().memory_info().rss if limit == "memory_bytes" else 0
    with pytest.raises(DesignError, match=named) as raised:
        python(code, folder, Sandbox(mechanism, folder, Limits(**{limit: most})))
    assert raised.value.code == "limit-exceeded"


def sleepers(parent):
    found = [p for p in parent.children(recursive=True) if p.name() == "sleep"]
    return found if len(found) == 2 else None


FAMILY = ["/bin/sh", "-c", "trap '' HUP TERM; sleep 600 & sleep 600"]


@pytest.mark.parametrize("contained", [True, False])
def test_children_die_when_their_parent_is_killed(mechanism, folder, contained):
    box = f"Sandbox({mechanism!r}, Path.cwd())" if contained else "None"
    code = (
        "from fifofit.toolchain.sandbox import *\n"
        f"Launcher(host=Host(sandbox={box})).run(Command(argv={FAMILY}, folder=Path.cwd()))"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder) as parent:
        until(lambda: sleepers(psutil.Process(parent.pid)))
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    until(lambda: gone(family))


def test_cancelling_stops_children(mechanism, folder):
    monitor, family = Monitor(), []

    def cancel():
        family.extend(until(lambda: sleepers(psutil.Process())))
        monitor.cancel.set()

    threading.Thread(target=cancel, daemon=True).start()
    with pytest.raises(Cancelled):
        Launcher(monitor, Host(sandbox=Sandbox(mechanism, folder))).run(
            Command(argv=FAMILY, folder=folder)
        )
    until(lambda: gone(family))


def test_a_working_mechanism_is_chosen(mechanism, folder):
    assert choose_mechanism(mechanism, folder, [folder]) == mechanism


def test_a_mechanism_that_hides_nothing_is_not_chosen(folder, monkeypatch):
    monkeypatch.setattr(sandbox, "_bubblewrap", lambda *_: [])
    assert choose_mechanism(None, folder, []) == "landlock"

    monkeypatch.setattr(sandbox.landlockpy, "abi_version", lambda: 2)
    with pytest.raises(ToolError, match=r"outside.*Linux 6\.2.*--no-sandbox"):
        choose_mechanism(None, folder, [])


def test_private_files_may_not_lie_among_the_tools(folder):
    with pytest.raises(DesignError, match="Uploads could read this"):
        choose_mechanism(None, folder, [tools.home() / "data"])


@pytest.mark.parametrize("name", ["../marker", "{}/marker", "link"])
def test_named_files_stay_inside_only_when_contained(folder, tmp_path, name):
    (folder / "link").symlink_to(tmp_path / "marker")
    path = folder / name.format(tmp_path)
    with Host(sandbox=Sandbox("landlock", folder)).active():
        contained = Launcher()

    assert Launcher().permitted(path, folder) == path
    assert contained.permitted(folder / "a/../b", folder) == folder / "a/../b"
    with pytest.raises(DesignError, match="outside-upload"):
        contained.permitted(path, folder)
