"""The judge, on a tiny Marian model that is made here, and the trial that uses it."""

import io
import json
import re
from pathlib import Path

import pytest
from scipy.stats import binomtest

from mtconn import Comparison, MtconnError, evaluate
from mtconn.evaluation.changes import diff_translations
from mtconn.evaluation.judge import Judge, Judgement
from mtconn.evaluation.verdicts import sign_test
from phrase_table_tools import rewrite_model
from tests.support import DEMO, TINY, write
from tests.support.commands import run, succeed

CAUSAL = "Since the road was closed, we took the train."
TEMPORAL = "The road has been closed since 1990."
RIGHT_CAUSAL = "Puisque la route était fermée, nous avons pris le train."
WRONG_CAUSAL = "Depuis la route était fermée, nous avons pris le train."
RIGHT_TEMPORAL = "La route est fermée depuis 1990."
WRONG_TEMPORAL = "La route est fermée puisque 1990."
LENGTH_LIMIT = 40
TOO_LONG = "la route " * LENGTH_LIMIT


def marian_tokeniser(folder):
    sentencepiece = pytest.importorskip("sentencepiece")
    transformers = pytest.importorskip("transformers")
    texts = [CAUSAL, TEMPORAL, RIGHT_CAUSAL, WRONG_CAUSAL, RIGHT_TEMPORAL, WRONG_TEMPORAL]
    learnt = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=learnt, model_type="word", use_all_vocab=True, minloglevel=2
    )
    splitter = sentencepiece.SentencePieceProcessor(model_proto=learnt.getvalue())
    pieces = [*map(splitter.id_to_piece, range(len(splitter))), "<pad>"]
    pieces_file = str(write(folder / "pieces.spm", learnt.getvalue()))
    vocabulary = str(write(folder / "vocab.json", json.dumps({piece: at for at, piece in enumerate(pieces)})))
    return transformers.MarianTokenizer(pieces_file, pieces_file, vocabulary, source_lang="en", target_lang="fr")


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    """The folder of a model that has learnt the two right translations by heart."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    tokeniser = marian_tokeniser(tmp_path_factory.mktemp("pieces"))
    config = transformers.MarianConfig(
        vocab_size=len(tokeniser),
        d_model=32,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        dropout=0,
        scale_embedding=True,
        max_position_embeddings=LENGTH_LIMIT,
        pad_token_id=tokeniser.pad_token_id,
        eos_token_id=tokeniser.eos_token_id,
        decoder_start_token_id=tokeniser.pad_token_id,
    )
    torch.manual_seed(0)
    network = transformers.MarianMTModel(config)
    batch = tokeniser([CAUSAL, TEMPORAL], text_target=[RIGHT_CAUSAL, RIGHT_TEMPORAL], padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(80):
        optimiser.zero_grad()
        network(**batch).loss.backward()
        optimiser.step()
    folder = tmp_path_factory.mktemp("marian")
    network.save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def judge(marian):
    return Judge(("en", "fr"), marian)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The demo system, rewritten for a model with fixed answers."""
    folder = tmp_path_factory.mktemp("trial") / "tagged"
    rewrite_model(DEMO / "model/moses.ini", folder, model=TINY)
    return folder


def comparison_of(*changes, reference=None):
    source, baseline, changed = map(list, zip(*changes, strict=True))
    return Comparison(source, reference, [baseline, changed], model=TINY)


def test_the_likelier_translation_is_better(judge):
    better, worse, same = judge.compare(
        [(CAUSAL, WRONG_CAUSAL, RIGHT_CAUSAL), (CAUSAL, RIGHT_CAUSAL, WRONG_CAUSAL), (CAUSAL, "Oui.", "Oui.")]
    )
    assert (better.verdict, worse.verdict) == ("better", "worse")
    assert better.gain == pytest.approx(-worse.gain, abs=0.02)
    assert same == Judgement("same", 0)
    assert judge.compare([]) == []


def test_a_paragraph_gains_what_its_sentences_gain_alone(judge):
    sentences = [(CAUSAL, WRONG_CAUSAL, RIGHT_CAUSAL), (TEMPORAL, WRONG_TEMPORAL, RIGHT_TEMPORAL)]
    alone = sum(judge.compare([sentence])[0].gain for sentence in sentences)
    # Whole, it would be too long for the model.
    paragraph = tuple(" ".join(texts * 4) for texts in zip(*sentences, strict=True))
    assert judge.compare([paragraph])[0].gain == pytest.approx(4 * alone, abs=0.1)


@pytest.mark.parametrize("languages", [("en", "de"), ("fr", "en")])
def test_a_model_for_another_pair_is_refused(marian, languages):
    with pytest.raises(MtconnError, match=f"does not say that it translates {' to '.join(languages)}"):
        Judge(languages, marian)


def test_the_default_judge_refuses_a_pair_that_it_does_not_know():
    with pytest.raises(MtconnError, match="give --judge-model a model that does"):
        Judge(("en", "cs"))


def test_a_judge_refuses_texts_in_other_languages(judge):
    comparison = Comparison([CAUSAL], None, [["Seit es regnet."], ["Da es regnet."]], target="de")
    with pytest.raises(MtconnError, match="the judge is for en to fr"):
        diff_translations(comparison, judge=judge)


def test_a_sentence_that_is_too_long_is_not_judged(judge):
    comparison = comparison_of((CAUSAL, WRONG_CAUSAL, TOO_LONG), (CAUSAL, WRONG_CAUSAL, RIGHT_CAUSAL))
    report = diff_translations(comparison, judge=judge)
    assert [change.judged for change in report.changes] == [None, "better"]
    assert report.changes[0].gain is None
    assert "1 better, 0 worse, 0 the same, 1 too long to judge" in str(report)


@pytest.mark.parametrize(
    "baseline", [RIGHT_CAUSAL, WRONG_CAUSAL, "train le pris avons nous", pytest.param(TOO_LONG, id="long")]
)
def test_an_empty_translation_is_worse_than_any_other(judge, baseline):
    lost, found = judge.compare([(CAUSAL, baseline, ""), (CAUSAL, " ", baseline)])
    assert (lost.verdict, found.verdict) == ("worse", "better")


def test_an_empty_translation_is_listed_first_among_the_worst(judge):
    comparison = comparison_of((CAUSAL, RIGHT_CAUSAL, WRONG_CAUSAL), (CAUSAL, WRONG_CAUSAL, ""))
    report = diff_translations(comparison, judge=judge, worst_first=True)
    assert [change.line for change in report.changes] == [2, 1]
    assert "line 2, judged worse" in str(report)


def test_one_sentence_has_no_p_value(judge):
    change = (CAUSAL, WRONG_CAUSAL, RIGHT_CAUSAL)
    report = diff_translations(comparison_of(change), judge=judge)
    assert report.judged.p_value is None
    assert "sign test" not in str(report)
    scored = evaluate(comparison_of(change, reference=[RIGHT_CAUSAL]), judge=judge)
    assert scored.systems[1].judged.better == 1
    assert not re.search(r"\bp [=<] ?\d", str(scored))


@pytest.mark.parametrize(("better", "worse"), [(2, 0), (3, 3), (4, 11), (1060, 980)])
def test_the_sign_test_agrees_with_scipy(better, worse):
    assert sign_test(better, worse) == pytest.approx(binomtest(better, better + worse).pvalue)


def test_json_has_each_verdict_and_gain_with_the_worst_first(marian):
    write("source", [CAUSAL, TEMPORAL, "We took the train."])
    write("baseline", [WRONG_CAUSAL, RIGHT_TEMPORAL, "Nous avons pris le train."])
    write("system", [RIGHT_CAUSAL, WRONG_TEMPORAL, "Nous avons pris la route."])
    files = "--model", TINY, "--source", "source", "baseline", "system"
    report = json.loads(succeed("mtconn-diff", *files, "--judge-model", marian, "--worst-first", "--json"))
    verdicts = {change["line"]: change["judged"] for change in report["changes"] if change["tagged"]}
    assert verdicts == {1: "better", 2: "worse"}
    gains = [change["gain"] for change in report["changes"]]
    assert gains == sorted(gains)
    assert report["judged"] == {"judge": str(marian), "better": 1, "worse": 1, "same": 0, "too_long": 0, "p_value": 1}


@pytest.mark.parametrize("decoder", ["stand-in", pytest.param("moses", marks=pytest.mark.moses)])
def test_a_trial_makes_both_translations_and_claims_no_verdict(folder, decoder):
    document = write("document.txt", [CAUSAL, "", "We took the train."])
    shown = succeed("mtconn-diff", "--model", folder, "--source", document)
    assert "\n- [-Depuis" in shown
    assert "\n+ {+Puisque+} la route" in shown
    assert "1 of 3 lines changed" in shown
    assert "that is no verdict" in shown


def test_a_trial_is_judged_in_the_same_command(folder, marian):
    document = write("document.txt", [CAUSAL])
    shown = succeed("mtconn-diff", "--model", folder, "--source", document, "--judge-model", marian, "--html", "p.html")
    assert "1 better, 0 worse" in shown
    assert "judged better" in Path("p.html").read_text()


def test_a_trial_takes_a_rewritten_folder():
    result = run("mtconn-diff", "--model", DEMO / "model", "--source", write("document.txt", [CAUSAL]))
    assert result.returncode == 1
    assert "give the folder that mtconn-rewrite wrote" in result.stderr.decode()


def test_eval_does_not_pass_an_empty_translation():
    write("source", [CAUSAL, TEMPORAL])
    write("output", ["", ""])
    shown = succeed("mtconn-eval", "--model", TINY, "--source", "source", "output")
    assert "empty" in shown
