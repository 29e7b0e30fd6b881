"""Stand-ins for the programs that the tutorial runs. `install` writes them; the server is this file, run."""

import sys
from pathlib import Path
from xmlrpc.server import SimpleXMLRPCServer

from moses_scripts.stand_in import translate_lines
from phrase_table_tools.moses_ini import MosesIni

_MOSES = f"""case "$*" in
    *--server*) exec "{sys.executable}" "{__file__}" "$2" "$5" ;;
    *) mtconn-decode -f "$2" ;;
esac"""
_SBATCH = 'for task in $(seq 0 "${2##*-}"); do SLURM_ARRAY_TASK_ID=$task sh -c "$4" || exit; done'


def install(folder):
    Path(folder).mkdir()
    for name, script in {"sbatch": _SBATCH, "moses": _MOSES}.items():
        Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
        Path(folder, name).chmod(0o755)
    return Path(folder).resolve()


def serve(moses_ini, port):
    def translate(request):
        return {"text": translate_lines(MosesIni(moses_ini), [request["text"]])[0]}

    server = SimpleXMLRPCServer(("127.0.0.1", int(port)))
    server.register_function(translate)
    server.serve_forever()


if __name__ == "__main__":
    serve(*sys.argv[1:])
