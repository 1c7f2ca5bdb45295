"""Takes tracebacks and this machine's paths out of the texts that clients are sent."""

import re
import sys
from pathlib import Path

from fifofit.host import Cache, installed_folders
from fifofit_service.schema import JobError
from fifofit_service.settings import WorkerSettings
from fifofit_service.store.files import store_folder

# A tool's output is quoted by its end, so the first frame may have lost its beginning.
_TRACEBACK = re.compile(
    r"""
    (?:Exception\ Group\ )?Traceback\ \(most\ recent\ call\ last\):\n?
    | (?:^[ |]*File\ "[^"\n]*|(?<!\S)[^\s"]*\.py)",\ line\ \d+.*\n? (?:[ |]{4}.*\n?)*
    | ^(?:During\ handling\ of\ the\ above|The\ above\ exception\ was).*\n
    """,
    re.VERBOSE | re.MULTILINE,
)
_REST_OF_PATH = r"""(?![\w.-])(?:/[^\s/'"`:,;()]*)*"""


class Redactor:
    """Paths that the design itself names are kept, as its owner needs them to mend it."""

    def __init__(self, settings: WorkerSettings) -> None:
        own = [settings.data_dir, store_folder(settings), Cache().folder, Path(sys.base_prefix)]
        own += [Path(sys.prefix), Path(__file__).parents[1], *installed_folders()]
        names = {str(each) for path in own if path for each in (path, path.resolve())} - {"/"}
        folders = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        # The second form is for what another installation stored.
        self._paths = re.compile(
            rf"(?<![\w./])(-[A-Za-z]+)?(?:{folders}|/\S{{0,200}}?/site-packages)({_REST_OF_PATH})"
        )

    def text(self, text: str) -> str:
        return self._paths.sub(_last_part, _TRACEBACK.sub("", text))

    def error(self, error: JobError) -> JobError:
        fields = ("cause", "place", "remedy")
        return error.model_copy(update={name: self.text(getattr(error, name)) for name in fields})


def _last_part(found: re.Match[str]) -> str:
    flag, name = found[1] or "", Path(found[2]).name
    return f"{flag}<server>/{name}".rstrip("/")
