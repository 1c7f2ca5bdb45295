"""A real PostgreSQL and a real S3 server of our own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psutil
import psycopg

from support.programs import conda_program
from support.waiting import gone, until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __enter__(self):
        debian = sorted(str(path) for path in Path("/usr/lib/postgresql").glob("*/bin"))
        self._bin = conda_program("postgresql", "initdb", os.pathsep.join(debian)).parent
        self._folder = Path(tempfile.mkdtemp(prefix="fifofit-postgres-"))
        # PostgreSQL refuses to be root. In a user namespace, root's files stay within its reach.
        self._as = ["unshare", "--user", "--map-user=1000"] if os.geteuid() == 0 else []
        self._port, self._password = free_port(), uuid.uuid4().hex
        (secret := self._folder / "password").write_text(self._password)
        initdb = [self._bin / "initdb", "-U", "fifofit", "-A", "password", "--pwfile", secret]
        initdb += ["--no-sync", "--no-locale", "-E", "UTF8", self._folder / "data"]
        subprocess.run([*self._as, *initdb], check=True, stdout=subprocess.DEVNULL)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        argv = [*self._as, self._bin / "postgres", "-D", self._folder / "data", "-k", ""]
        argv += ["-h", "127.0.0.1", "-p", str(self._port), "-F"]
        self._process = psutil.Popen(argv, stderr=subprocess.DEVNULL)
        until(self._answers, pause=0.1)

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        family = self._process.children()
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        until(lambda: gone(family))

    def _url(self, name):
        return f"postgresql://fifofit:{self._password}@127.0.0.1:{self._port}/{name}"

    def _answers(self):
        assert self._process.poll() is None, "PostgreSQL did not start"
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """Return the URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)


class S3:
    """rclone's S3 server over a folder, with one bucket. `env` points a client at it alone."""

    url = "s3://bucket/team"

    def __init__(self, folder):
        self._folder, self._port = Path(folder), free_port()
        self.objects = self._folder / "buckets/bucket/team"
        self.objects.mkdir(parents=True)
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._port}",
            "AWS_ACCESS_KEY_ID": "fifofit",
            "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex,
            "AWS_REGION": "us-east-1",
        }

    def start(self):
        keys = f"{self.env['AWS_ACCESS_KEY_ID']},{self.env['AWS_SECRET_ACCESS_KEY']}"
        argv = [conda_program("rclone >=1.70", "rclone", ""), "serve", "s3", "buckets"]
        argv += ["--addr", f"127.0.0.1:{self._port}", "--auth-key", keys, "--config", ""]
        argv += ["--cache-dir", "cache"]
        self._process = subprocess.Popen(argv, cwd=self._folder, stderr=subprocess.DEVNULL)
        until(self._answers)
        return self

    def _answers(self):
        assert self._process.poll() is None, "the S3 server did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def crash(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.crash()
