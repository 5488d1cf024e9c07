"""file_calls.py SEED make|run: makes a random tree, or changes it at random and prints all that it sees."""

import ctypes
import errno
import glob
import os
import random
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable

AT_EMPTY_PATH = 0x1000

chance = random.Random(sys.argv[1] + sys.argv[2])
top = os.getcwd()
libc = ctypes.CDLL(None, use_errno=True)


def name() -> str:
    return "/".join(chance.choice("abc") for _ in range(chance.choice([1, 1, 2, 2, 3])))


def spelled() -> str:
    return chance.choice(["", "", "", top + "/", "./", "a/../", "c//"]) + name()


def write(path: str, mode: str) -> None:
    with open(path, mode) as file:
        file.write(str(chance.random()))


def read(path: str) -> str:
    with open(path) as file:
        return file.read()


def tree(path: str) -> object:
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return "->" + os.readlink(path)
    if stat.S_ISDIR(status.st_mode):
        return sorted((entry.name, entry.is_dir(follow_symlinks=False), tree(entry.path)) for entry in os.scandir(path))
    return oct(status.st_mode), read(path)


def inside(path: str, work: Callable[[], object]) -> object:
    os.chdir(path)
    try:
        return os.getcwd(), work(), sorted(os.listdir("."))
    finally:
        os.chdir(top)


def by_descriptor(path: str) -> object:
    directory = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.close(os.open("b", os.O_WRONLY | os.O_CREAT, 0o644, dir_fd=directory))
        os.rename("b", "c", src_dir_fd=directory, dst_dir_fd=directory)
        return sorted(os.listdir(directory))
    finally:
        os.close(directory)


def change_mode(path: str) -> None:
    if os.path.isfile(path):
        with open(path) as file:
            os.fchmod(file.fileno(), chance.choice([0o600, 0o644, 0o755]))
            libc.utimensat(file.fileno(), b"", None, AT_EMPTY_PATH)


def replace_through_temporary(path: str) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path) or ".")
    os.write(descriptor, b"replaced")
    os.close(descriptor)
    try:
        os.replace(temporary, path)
    except OSError:
        os.remove(temporary)
        raise


def rename_with(flags: int) -> object:
    return libc.renameat2(-100, name().encode(), -100, name().encode(), flags) == 0


def real_path(path: str) -> object:
    libc.realpath.restype = ctypes.c_char_p
    return libc.realpath(path.encode(), None)


def talk_to_itself(path: str) -> object:
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind(path)
        try:
            server.listen()
            client.connect(server.getsockname())
            return server.getsockname()
        finally:
            os.remove(path)


def child(line: str, **options: object) -> object:
    ended = subprocess.run(["sh", "-c", line], capture_output=True, text=True, **options)
    return ended.returncode, ended.stdout


STEPS: dict[str, Callable[[], object]] = {
    "write": lambda: write(spelled(), chance.choice(["w", "a", "x", "r+"])),
    "mkdir": lambda: os.mkdir(spelled()),
    "makedirs": lambda: os.makedirs(name(), exist_ok=True),
    "symlink": lambda: os.symlink(chance.choice([name(), top + "/" + name()]), name()),
    "unlink": lambda: os.unlink(spelled()),
    "rmdir": lambda: os.rmdir(spelled()),
    "rename": lambda: os.rename(spelled(), spelled()),
    "exchange": lambda: rename_with(chance.choice([1, 2])),
    "link": lambda: os.link(name(), name(), follow_symlinks=False),
    "truncate": lambda: os.truncate(spelled(), chance.choice([0, 3])),
    "chmod": lambda: change_mode(spelled()),
    "rmtree": lambda: shutil.rmtree(name() + "/" + chance.choice("abc")),
    "temporary": lambda: replace_through_temporary(name()),
    "descriptor": lambda: by_descriptor(spelled()),
    "inside": lambda: inside(spelled(), lambda: write(name(), "a")),
    "socket": lambda: talk_to_itself(name()),
    "read": lambda: read(spelled()),
    "look": lambda: (os.path.exists(path := spelled()), real_path(path), sorted(glob.glob("*/*"))),
    "gzip": lambda: child(f"gzip -n {(path := name())} && gunzip {path}.gz"),
    "tools": lambda: child(f"cp -r {name()} kept; mv {name()} {name()}; ls -R kept; rm -rf kept; find . | sort"),
    "own environment": lambda: child(f"echo more >> {name()}; cat {name()}", env={}),
    "script": lambda: child(f"echo 'cat {name()}' > s; chmod +x s; ./s; rm s"),
}

for _ in range(40 if sys.argv[2] == "make" else 120):
    step = chance.choice(list(STEPS)[:4] if sys.argv[2] == "make" else list(STEPS) + ["write", "rename"] * 2)
    try:
        print(step, str(STEPS[step]()).replace(top, "TOP"))
    except OSError as error:
        # Where a call has two faults, either may be named.
        print(step, "fails" if step in ("rename", "link", "rmdir", "temporary") else errno.errorcode.get(error.errno or 0))
print(str(tree(".")).replace(top, "TOP"))
