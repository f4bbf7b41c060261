"""Whether some bytes are a sheet that hitmiss wrote, however they have been edited or saved since."""

import contextlib
import io
import re
import zipfile

MARK = r"sheet=[a-z]+\d+(?:&|&amp;|\\u0026)task="
_MARK = re.compile(MARK.encode())
_SEARCHED = 1 << 24


def holds_marks(data: bytes) -> bool:
    if data.startswith(b"PK"):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as book:
            return any(_MARK.search(book.open(name).read(_SEARCHED)) for name in book.namelist())
    # UTF-16 has a zero beside each of these characters.
    return bool(_MARK.search(data[:_SEARCHED].replace(b"\0", b"")))
