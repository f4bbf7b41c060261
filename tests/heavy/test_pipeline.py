"""The real output of dslim/bert-base-NER, and of spaCy, on made-up sentences."""

import pytest
import spacy
from spacy.scorer import get_ner_prf
from spacy.training import Example
from transformers import pipeline

import hitmiss as hm

SENTENCES = {
    "Marisol Quenneville left Zorvex Industries for Lisbon.": {
        "Marisol Quenneville": "PER",
        "Zorvex Industries": "ORG",
        "Lisbon": "LOC",
    },
    "At the café, Peter Hollis met Anna Brandt from Canada.": {
        "Peter Hollis": "PER",
        "Anna Brandt": "PER",
        "Canada": "LOC",
    },
    "It rained all day.": {},
    "The Quillfeather Bank opened in New York.": {"Quillfeather Bank": "ORG", "New York": "LOC"},
}
TEXTS = list(SENTENCES)
GOLD = [
    [(text.index(name), text.index(name) + len(name), label) for name, label in names.items()]
    for text, names in SENTENCES.items()
]


@pytest.fixture(scope="module")
def tagger():
    return pipeline("token-classification", "dslim/bert-base-NER", device="cpu")


def by_set_arithmetic(output):
    gold = {(row, *span) for row, spans in enumerate(GOLD) for span in spans}
    pred = {(row, s["start"], s["end"], s["entity_group"]) for row, spans in enumerate(output) for s in spans}
    return len(gold & pred), len(pred - gold), len(gold - pred)


@pytest.mark.parametrize("strategy", ["simple", "first", "max", "average"])
def test_aggregated_output_is_scored_by_its_offsets(tagger, strategy):
    output = tagger(TEXTS, aggregation_strategy=strategy)
    result = hm.evaluate_spans(GOLD, output, texts=TEXTS)
    assert (result.tp, result.fp, result.fn) == by_set_arithmetic(output)
    assert result.tp >= 5


@pytest.mark.parametrize("options", [{}, {"ignore_labels": []}])
def test_word_pieces_are_joined_as_the_simple_strategy_joins_them(tagger, options):
    pieces = tagger(TEXTS, **options)
    assert any(piece["word"].startswith("##") for piece in pieces[0])
    result = hm.evaluate_spans(GOLD, pieces, texts=TEXTS)
    assert (result.tp, result.fp, result.fn) == by_set_arithmetic(
        tagger(TEXTS, aggregation_strategy="simple")
    )


def docs(patterns):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": name, "label": label} for name, label in patterns.items()]
    )
    return list(nlp.pipe(TEXTS))


def gold_docs():
    return docs({name: label for names in SENTENCES.values() for name, label in names.items()})


def test_spacy_docs_score_as_spacy_scores_them():
    gold, pred = gold_docs(), docs({"Lisbon": "LOC", "Canada": "ORG", "York": "LOC", "Anna Brandt": "PER"})
    result, expected = hm.evaluate_spans(gold, pred), get_ner_prf(list(map(Example, pred, gold)))
    assert (result.tp, result.fp, result.fn) == (2, 2, 6)
    assert (result.precision, result.recall) == pytest.approx((expected["ents_p"], expected["ents_r"]))
    assert "York" in result.errors()["pred_text"]


def test_different_tokenisers_lose_nothing(tagger):
    output = tagger(TEXTS, aggregation_strategy="simple")
    result = hm.evaluate_spans(gold_docs(), output)
    assert (result.tp, result.fp, result.fn) == by_set_arithmetic(output)
