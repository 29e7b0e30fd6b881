"""Stand-ins for the programs that the tutorial runs. `install` writes them; the server is this file, run."""

import sys
from pathlib import Path
from xmlrpc.server import SimpleXMLRPCServer

from moses_scripts.stand_in import translate_lines
from phrase_table_tools.moses_ini import MosesIni

# mtconn-decode reads neither XML nor lattices, so those lines only pass through.
# For a probing table it reads the text one that lies beside it.
_MOSES = f"""[ "$1" != --version ] || exec echo "Libraries used: Xmlrpc-c"
sed 's/^ProbingPT/PhraseDictionaryMemory/; s|/phrase-table |/phrase-table.gz |' "$2" > "$2.text"
case "$*" in
    *xml*|*lattice*) cat ;;
    *--server*) exec "{sys.executable}" "{__file__}" "$2.text" "$5" ;;
    *) mtconn-decode -f "$2.text" ;;
esac"""
_SBATCH = 'for task in $(seq 0 "${2##*-}"); do SLURM_ARRAY_TASK_ID=$task sh -c "$4" || exit; done'


def install(folder, with_moses):
    programs = {"sbatch": _SBATCH}
    if with_moses:
        programs |= {"moses": _MOSES, "CreateProbingPT": 'test -s "$2" && mkdir "$4"'}
    Path(folder).mkdir()
    for name, script in programs.items():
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
