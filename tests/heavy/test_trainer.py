"""A real Trainer on a tiny model with random weights, whose predictions break every rule of tagging."""

import numpy as np
import pytest
import torch
from seqeval import metrics as seqeval
from sklearn.metrics import accuracy_score, f1_score
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    BertForTokenClassification,
    Trainer,
    TrainingArguments,
)

from hitmiss.integrations.transformers import label_metrics, token_metrics

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def pad(rows):
    """Pad each batch to its own width, as the library's collators do."""
    return {
        key: torch.nn.utils.rnn.pad_sequence([row[key] for row in rows], True, -100 if key == "labels" else 0)
        if rows[0][key].ndim
        else torch.stack([row[key] for row in rows])
        for key in rows[0]
    }


def trainer(architecture, names, compute_metrics, folder, in_batches):
    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 16, "intermediate_size": 16}
    layers = {"num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 1.0}
    model = architecture(BertConfig(id2label=dict(enumerate(names)), **sizes, **layers))
    arguments = TrainingArguments(
        str(folder), per_device_eval_batch_size=7, batch_eval_metrics=in_batches, use_cpu=True, report_to=[]
    )
    return Trainer(model, arguments, data_collator=pad, compute_metrics=compute_metrics)


def sentences(labels_for):
    rng = np.random.default_rng(0)
    return [
        {
            "input_ids": torch.tensor(rng.integers(1, 50, length)),
            "attention_mask": torch.ones(length, dtype=torch.long),
            "labels": torch.tensor(labels_for(rng, length)),
        }
        for length in rng.integers(3, 14, 60)
    ]


@pytest.mark.parametrize("in_batches", [False, True])
def test_token_metrics_equal_seqeval(tmp_path, in_batches):
    data = sentences(lambda rng, length: rng.choice([-100, 0, 1, 2, 3, 4], length))
    scored = trainer(BertForTokenClassification, TAGS, token_metrics(TAGS), tmp_path, in_batches)
    metrics = scored.evaluate(data)

    gold, pred = [], []
    for row in data:
        kept = row["labels"] != -100
        ids = scored.model(row["input_ids"][None]).logits[0].argmax(-1)
        gold.append([TAGS[tag] for tag in row["labels"][kept]])
        pred.append([TAGS[tag] for tag in ids[kept]])
    assert 0 < metrics["eval_f1"] == pytest.approx(seqeval.f1_score(gold, pred))
    report = seqeval.classification_report(gold, pred, output_dict=True)
    assert metrics["eval_PER_recall"] == pytest.approx(report["PER"]["recall"])


@pytest.mark.parametrize("in_batches", [False, True])
def test_label_metrics_equal_scikit_learn(tmp_path, in_batches):
    names, data = ["low", "middle", "high"], sentences(lambda rng, _: rng.integers(3))
    scored = trainer(BertForSequenceClassification, names, label_metrics(names), tmp_path, in_batches)
    metrics = scored.evaluate(data)

    gold = [int(row["labels"]) for row in data]
    pred = [int(scored.model(row["input_ids"][None]).logits.argmax()) for row in data]
    assert 0 < metrics["eval_f1"] == pytest.approx(f1_score(gold, pred, average="macro"))
    assert metrics["eval_accuracy"] == pytest.approx(accuracy_score(gold, pred))
