import pytest
import torch

import hitmiss as hm
from hitmiss.integrations import sklearn
from hitmiss.integrations.transformers import label_metrics, token_metrics

GOLD, PRED = torch.tensor([1, 1, 1, 0, 0]), torch.tensor([1, 0, 0, 1, 0])
TAGS = ["O", "B-PER", "I-PER"]


def counts(result):
    return result.tp, result.fp, result.fn


@pytest.mark.parametrize("dtype", [torch.int64, torch.uint8, torch.bool, torch.float32, torch.bfloat16])
def test_labels_of_any_dtype(dtype):
    assert counts(hm.evaluate_labels(GOLD.to(dtype), PRED.to(dtype))) == (1, 1, 2)
    assert sklearn.f1_score(GOLD.to(dtype), PRED.to(dtype)) == 2 / 5


def test_a_list_of_scalar_tensors_is_read_by_value():
    assert counts(hm.evaluate_labels(list(GOLD), list(PRED))) == (1, 1, 2)


def test_options_may_be_tensors_that_need_gradients():
    weights = torch.tensor([2.0, 1, 1, 4, 1], requires_grad=True)
    result = hm.evaluate_labels(GOLD, PRED, weights=weights, groups=torch.arange(5) // 2, positive=GOLD[0])
    assert counts(result) == (2, 4, 2)
    assert result.by(torch.arange(5) % 2)["fn"].to_list() == [1, 1]


def test_sets_as_a_matrix_or_as_lists_of_ids():
    gold, pred = torch.tensor([[1, 0, 1], [0, 1, 0]]), torch.tensor([[0.9, 0.8, 0.1], [0.2, 0.7, 0.3]]) >= 0.5
    assert counts(hm.evaluate_sets(gold, pred)) == (2, 1, 1)
    assert counts(hm.evaluate_sets(*([row.nonzero()[:, 0] for row in side] for side in (gold, pred)))) == (
        2,
        1,
        1,
    )
    assert sklearn.f1_score(gold, pred, average="micro") == 2 / 3


def test_tags_as_a_padded_matrix_or_as_rows():
    gold, pred = (
        torch.tensor([[-100, 1, 2, 0], [1, 0, -100, -100]]),
        torch.tensor([[1, 1, 2, 1], [0, 0, 1, 1]]),
    )
    assert counts(hm.evaluate_tags(gold, pred, id2label=TAGS)) == (1, 1, 1)
    assert counts(hm.evaluate_tags(list(gold), list(pred), id2label=TAGS)) == (1, 1, 1)
    logits = torch.eye(3, dtype=torch.bfloat16, requires_grad=True)[pred]
    assert token_metrics(TAGS)((logits, gold))["f1"] == 1 / 2


def test_spans_as_rows_of_start_end_and_label():
    gold, pred = [torch.tensor([[0, 4, 1], [6, 9, 2]])], [torch.tensor([[0, 4, 1], [6, 8, 2], [9, 12, 1]])]
    assert counts(hm.evaluate_spans(gold, pred)) == (1, 2, 1)


def test_scores_and_logits_that_need_gradients():
    scores = torch.tensor([0.875, 0.75, 0.625, 0.25, 0.125] * 4, requires_grad=True)
    assert 0.25 < hm.tune_threshold(GOLD.repeat(4), scores).threshold <= 0.625
    assert label_metrics()(((scores - 0.7)[:, None], GOLD.repeat(4)))["recall"] == 2 / 3
