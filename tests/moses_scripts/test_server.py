"""Translating with a server: one that the test plays, and real Moses."""

import socket
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from socketserver import ThreadingMixIn
from xmlrpc.server import SimpleXMLRPCServer

import pytest

from moses_scripts import Translator
from moses_scripts.translation.server import Server
from mtconn import MtconnError
from phrase_table_tools import rewrite_model
from tests.support import DEMO
from tests.support.commands import fail, run, start, succeed

ENGLISH = "Since the road was closed, we took the train."
FRENCH = "Puisque la route était fermée, nous avons pris le train."
AWKWARD = "[x] || a|b <seg> <wall/> 🙂 \x01 \uffff C++ mtconnword0x " + "w" * 300


class ThreadedServer(ThreadingMixIn, SimpleXMLRPCServer):
    request_queue_size = 15


@pytest.fixture
def serve():
    """Gives the URL of a server that translates with a function."""

    def url_of(answer):
        server = stack.enter_context(ThreadedServer(("127.0.0.1", 0), logRequests=False))
        server.register_function(lambda request: {"text": answer(request["text"])}, "translate")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_address[1]}"

    with ExitStack() as stack:
        yield url_of


def test_requests_are_in_flight_together_and_keep_their_order(tagged, serve):
    last_came = threading.Event()

    def answer(text):
        if text.lower() == "three":
            last_came.set()
        return text if last_came.wait(30) else "alone"

    with Translator(tagged, server=serve(answer)) as translator:
        assert translator.translate("One\nTwo\n\nThree", lines=True) == "One\nTwo\n\nThree"


def test_the_server_gets_the_tags(tagged, serve):
    url = serve(lambda text: text.replace("since_CAUSE", "because"))
    for spelling in (url, f"{url}/", f"{url}/RPC2", url.removeprefix("http://")):
        assert succeed("mtconn-translate", tagged, "--server", spelling, stdin=ENGLISH).startswith("Because the road")


@pytest.mark.parametrize("note", ["{} |0-0|", "{} |0-0,wa=0-0 ,total=-1.5|", "UNK{}", "<u>{}</u> |1-1|"])
def test_a_servers_own_notes_stay_out_of_the_text(serve, note):
    url = serve(lambda text: " ".join(map(note.format, text.split())))
    sentence = "UNKNOWN Li [x] a|b"
    assert list(Server(url, None, None, "|").translate([(None, [sentence])])) == [(None, [sentence])]


def test_no_token_that_could_abort_a_server_reaches_it(serve):
    seen = []
    server = Server(serve(lambda text: seen.append(text) or text), None, None, "++")
    assert list(server.translate([(None, [AWKWARD, ""])])) == [(None, [AWKWARD, ""])]
    assert [text.replace(" ", "").isalnum() and len(text) < 200 for text in seen] == [True]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (str, "does not know since_CAUSE; start it with this folder's moses.ini"),
        (lambda _: "", "does not know since_CAUSE"),
        (int, "refused a sentence"),
        (len, "does not answer as moses --server does"),
    ],
)
def test_a_wrong_server_gives_one_line_and_no_file(tagged, serve, answer, message):
    assert message in fail("mtconn-translate", tagged, "--server", serve(answer), "-o", "out", stdin=ENGLISH)
    assert not Path("out").exists()


@pytest.mark.parametrize(("listens", "message"), [(False, "no answer from the server"), (True, "waited 0.2 s for")])
def test_a_server_that_is_down_or_silent_gives_one_line(tagged, listens, message):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        options = ["--server", f"127.0.0.1:{port.getsockname()[1]}", "--timeout", "0.2", "-o", "out"]
        assert message in fail("mtconn-translate", tagged, *options, stdin=ENGLISH)
    assert not Path("out").exists()


@pytest.mark.parametrize("server", ["", "ftp://127.0.0.1", "127.0.0.1:port", 8080])
def test_a_bad_url_is_refused_at_once(tagged, server):
    with pytest.raises(MtconnError, match="give its URL"):
        Translator(tagged, server=server)


@pytest.fixture
def real_server(moses):
    """Moses listens on every interface, so it gets a network of its own. Gives the command that translates there."""
    if run("sh", "-c", "unshare -rn ip link set lo up").returncode:
        pytest.skip("no network namespace can be made here")

    def client_of(ini, flags=""):
        script = f'ip link set lo up && exec "$0" -f "$1" -v 0 --server --server-port 18080 {flags}'
        server = stack.enter_context(start("unshare", "-rn", "sh", "-c", script, moses, ini, cwd=Path(ini).parent))
        stack.callback(server.kill)
        while f":{18080:04X} " not in Path(f"/proc/{server.pid}/net/tcp").read_text():
            assert server.poll() is None, server.stderr.read()
            time.sleep(0.05)
        enter = ["nsenter", "--preserve-credentials", "-U", "-n", "-t", server.pid]
        return [*enter, "mtconn-translate", "--lines", "--server", "127.0.0.1:18080"]

    with ExitStack() as stack:
        yield client_of


@pytest.mark.moses
@pytest.mark.parametrize("options", [{"binarise": True}, {"lattice": True}], ids=str)
def test_a_real_server_translates_as_the_decoder_does(real_server, tiny, options):
    rewrite_model(DEMO / "model/moses.ini", "tagged", model=tiny, **options)
    text = f"{AWKWARD}\n\n" + f"{ENGLISH}\nThe price rose.\n" * 40
    served = succeed(*real_server(Path("tagged/moses.ini").resolve()), "tagged", stdin=text)
    assert served.splitlines()[2:] == [FRENCH, "Le prix a augmenté."] * 40
    assert served == succeed("mtconn-translate", "--lines", "tagged", stdin=text, env={})


@pytest.mark.moses
def test_a_real_server_without_the_tags_is_refused(real_server, tagged):
    assert "does not know since_CAUSE" in fail(*real_server(DEMO / "model/moses.ini"), tagged, stdin=ENGLISH)


@pytest.mark.moses
@pytest.mark.parametrize("flags", ["-t -mark-unknown", "-tt", "-mark-unknown -unknown-word-suffix ZZ -print-id"])
def test_a_real_servers_own_notes_stay_out_of_the_text(real_server, tagged, flags):
    text = f"{ENGLISH}\nThe UNKNOWN Li took [x] the train.\n"
    served = succeed(*real_server(tagged / "moses.ini", flags), tagged, stdin=text)
    assert served == succeed("mtconn-translate", "--lines", tagged, stdin=text)
