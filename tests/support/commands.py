"""Running the commands as a user would."""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

from moses_scripts.dispatch import COMMANDS

ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
_TIMEOUT = 600

# A command spends a second on imports. So most are forked from a process that has done those once.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "sacremoses", "nltk", *{command.module for command in COMMANDS.values()}])


def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(list(map(str, arguments)), env=ENVIRONMENT, **pipes | options)


def run(*arguments, stdin=b"", env=None, **options):
    """With `env`, even an empty one, the installed program starts afresh."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    words = list(map(str, arguments))
    if env is None and not options and words[0].removeprefix("mtconn-") in COMMANDS:
        return _forked(words, data)
    environment = ENVIRONMENT | (env or {})
    return subprocess.run(words, input=data, capture_output=True, env=environment, timeout=_TIMEOUT, **options)


def succeed(*arguments, **options):
    """The standard output of a command that must work."""
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def fail(*arguments, **options):
    """The one line with which a command must refuse."""
    result = run(*arguments, **options)
    assert result.returncode == 1, result.stderr.decode()
    (message,) = result.stderr.decode().splitlines()
    return message


def _forked(words, data):
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = _FORKS.Process(target=_main, args=(words, data, outputs, Path.cwd(), ENVIRONMENT))
        process.start()
        process.join(_TIMEOUT)
        process.kill()
        return subprocess.CompletedProcess(words, process.exitcode, *(path.read_bytes() for path in outputs))


def _main(words, data, outputs, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    reading, writing = os.pipe()
    os.dup2(reading, 0)
    # Written by a process of its own, so that no worker which the command forks keeps the pipe open.
    if os.fork() == 0:
        os.close(0)
        os.close(reading)
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(data)
        os._exit(0)
    os.close(writing)
    sys.argv = words
    sys.exit(COMMANDS[words[0].removeprefix("mtconn-")]())
