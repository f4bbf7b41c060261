"""Write an output file whole or not at all."""

import os
import stat
import uuid
from collections.abc import Iterable
from pathlib import Path

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import printable

PathLike = str | os.PathLike[str]


def format_of(path: PathLike, *formats: str) -> str:
    """Return a file's extension, without its dot. It must be one of these formats."""
    if (extension := Path(path).suffix.lower().removeprefix(".")) not in formats:
        choices = f".{', .'.join(formats[:-1])} or .{formats[-1]}"
        raise InputError(f"Cannot tell the format of {printable(path, 200)}. End it with {choices}.")
    return extension


def check_not_an_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{path!r} is not a path. Give the name of the file to write.")
    target = Path(path).resolve()
    sources = (source for source in map(Path, inputs) if source.exists())
    if target.exists() and any(target.samefile(each) or each.resolve() in target.parents for each in sources):
        cause = f"{printable(path, 200)} is an input, and writing there would destroy it."
        raise InputError(f"{cause} Choose another name.")


def check_is_new(path: PathLike) -> None:
    check_not_an_input(path, ())
    if os.path.lexists(path):
        raise InputError(f"{printable(path, 200)} exists, and may hold someone's work. Choose another name.")


def write_new(path: PathLike, content: bytes) -> None:
    """Write a file that people will work in. It never replaces one."""
    check_is_new(path)
    try:
        with Path(path).open("xb") as stream:
            try:
                stream.write(content)
                stream.flush()
            except OSError:
                Path(path).unlink()
                raise
    except OSError as error:
        raise _cannot_write(path, error) from None


def _cannot_write(path: PathLike, error: OSError) -> InputError:
    return InputError(f"Cannot write {printable(path, 200)}: {error.strerror}. Choose another path.")


def write_whole(path: PathLike, content: bytes, *, inputs: Iterable[PathLike] = ()) -> None:
    """Write beside the target and then rename, so that a failure leaves any earlier file as it was."""
    check_not_an_input(path, inputs)
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A device or pipe, such as /dev/stdout, must be written to and not replaced.
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".hitmiss-{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                stream.write(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from None
