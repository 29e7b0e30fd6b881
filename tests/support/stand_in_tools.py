"""Stand-ins for the programs that the tutorial runs."""

from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from xmlrpc.server import SimpleXMLRPCServer

from moses_scripts.stand_in import translate_lines
from phrase_table_tools.moses_ini import MosesIni

_PROGRAMS = {
    "moses": 'exec mtconn-decode -f "$2"',
    "sbatch": 'for task in $(seq 0 "${2##*-}"); do SLURM_ARRAY_TASK_ID=$task sh -c "$4" || exit; done',
}


def install(folder):
    Path(folder).mkdir()
    for name, script in _PROGRAMS.items():
        Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
        Path(folder, name).chmod(0o755)
    return Path(folder).resolve()


@contextmanager
def served(moses_ini):
    """The port of a server that answers as `moses --server` does."""

    def translate(request):
        return {"text": translate_lines(MosesIni(moses_ini), [request["text"]])[0]}

    with SimpleXMLRPCServer(("127.0.0.1", 0), logRequests=False) as server:
        server.register_function(translate)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
