import inspect
import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from seqeval import metrics as peer
from seqeval import scheme as peer_schemes

from hitmiss import InputError
from hitmiss.integrations import seqeval as ours

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
TYPES = ["PER", "per", "creative-work", ""]
OPTIONS = st.fixed_dictionaries({"suffix": st.booleans(), "zero_division": st.sampled_from(["warn", 0, 1])})
# The prefixes of a one-token entity, and then of the first and last token of a longer one.
PREFIXES = {"IOB2": "BBI", "IOE2": "EIE", "IOBES": "SBE", "BILOU": "UBL", "IOB1": "III", "IOE1": "III"}


def written(sentences, suffix):
    def tag(prefix, kind):
        return prefix if prefix == "O" or not kind else f"{kind}-{prefix}" if suffix else f"{prefix}-{kind}"

    return [[tag(*token) for token in sentence] for sentence in sentences]


@st.composite
def any_tags(draw, prefixes):
    lengths = draw(st.lists(st.integers(0, 6), min_size=1, max_size=4))
    token = st.tuples(st.sampled_from(prefixes), st.sampled_from(TYPES))
    return [[draw(st.lists(token, min_size=n, max_size=n)) for n in lengths] for _ in range(2)]


@st.composite
def well_formed(draw, scheme):
    single, first, last = PREFIXES[scheme]

    def sentence(length):
        tokens = []
        while len(tokens) < length:
            size, kind = (
                draw(st.integers(1, min(3, length - len(tokens)))),
                draw(st.sampled_from([None, "A", "B"])),
            )
            prefixes = (
                "O" * size if kind is None else single if size == 1 else first + "I" * (size - 2) + last
            )
            if kind and tokens and tokens[-1][1] == kind:
                prefixes = "B" + prefixes[1:] if scheme == "IOB1" else prefixes
                tokens[-1] = ("E", kind) if scheme == "IOE1" else tokens[-1]
            tokens += [(prefix, kind) for prefix in prefixes]
        return tokens

    lengths = draw(st.lists(st.integers(1, 6), min_size=1, max_size=3))
    return [[sentence(length) for length in lengths] for _ in range(2)]


def assert_agrees(sides, **options):
    gold, pred = (written(side, options["suffix"]) for side in sides)
    for name in ("precision_score", "recall_score", "f1_score"):
        for average in (None, "micro", "macro", "weighted"):
            mine, theirs = (getattr(m, name)(gold, pred, average=average, **options) for m in (ours, peer))
            np.testing.assert_allclose(mine, theirs, atol=1e-12, strict=True)
    mine, theirs = (m.classification_report(gold, pred, output_dict=True, **options) for m in (ours, peer))
    assert list(mine) == list(theirs)
    np.testing.assert_equal(mine, theirs)
    # seqeval cannot print a report with no entity in it.
    if len(theirs) > 3:
        assert ours.classification_report(gold, pred, 3, **options) == peer.classification_report(
            gold, pred, 3, **options
        )


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures_are_seqevals(name):
    mine, theirs = (inspect.signature(getattr(module, name)).parameters.values() for module in (ours, peer))
    assert [(p.name, p.kind, p.default) for p in mine] == [(p.name, p.kind, p.default) for p in theirs]


@seeded
@given(any_tags("OBI"), OPTIONS)
def test_any_iob2_agrees_in_default_mode(sides, options):
    assert_agrees(sides, **options)


@seeded
@given(any_tags("OBI"), OPTIONS)
def test_any_iob2_agrees_in_strict_mode(sides, options):
    assert_agrees(sides, mode="strict", scheme=peer_schemes.IOB2, **options)


@pytest.mark.parametrize(
    ("scheme", "mode"),
    [(scheme, "strict") for scheme in ("IOB1", "IOE2", "IOBES", "BILOU")]
    + [(scheme, None) for scheme in ("IOB1", "IOE1", "IOE2", "IOBES")],
)
@settings(seeded, max_examples=30)
@given(st.data(), OPTIONS)
def test_well_formed_tags_agree_in_other_schemes(scheme, mode, data, options):
    assert_agrees(data.draw(well_formed(scheme)), mode=mode, scheme=getattr(peer_schemes, scheme), **options)


@seeded
@given(any_tags("OBI"))
def test_token_accuracy_agrees(sides):
    gold, pred = (written(side, False) for side in sides)
    assume(gold[0])
    assert ours.accuracy_score(gold, pred) == peer.accuracy_score(gold, pred)
    assert ours.accuracy_score(gold[0], pred[0]) == peer.accuracy_score(gold[0], pred[0])


def test_a_scheme_may_be_named():
    gold, pred = [["B-A", "O", "B-A"]], [["B-A", "O", "I-A"]]
    assert ours.recall_score(gold, pred, mode="strict", scheme="iob2") == 1 / 2


def test_strict_mode_with_no_scheme_is_strict():
    gold, pred = [["B-A", "O", "B-A"]], [["B-A", "O", "I-A"]]
    assert ours.recall_score(gold, pred, mode="strict") == 1 / 2
    assert peer.recall_score(gold, pred, mode="strict") == 1


def test_adjacent_unit_tags_are_two_entities():
    gold, pred = [["U-A", "U-A"]], [["U-A", "O"]]
    assert ours.recall_score(gold, pred) == 1 / 2
    assert peer.recall_score(gold, pred) == 0


def test_strict_ioe1_keeps_a_one_token_entity_before_its_neighbour():
    tags, options = [["E-A", "I-A"]], {"mode": "strict", "scheme": peer_schemes.IOE1, "output_dict": True}
    assert ours.classification_report(tags, tags, **options)["A"]["support"] == 2
    assert peer.classification_report(tags, tags, **options)["A"]["support"] == 1


def test_a_tag_with_no_prefix_is_refused():
    assert "ER" in peer.classification_report([["PER"]], [["PER"]], output_dict=True)
    with pytest.raises(InputError, match="'PER' is not a tag"):
        ours.f1_score([["PER"]], [["PER"]])


@pytest.mark.parametrize(
    ("gold", "pred", "options", "message"),
    [
        ([["O"], ["O"]], [["O"]], {}, "2 sentences"),
        ([["O"], ["O", "O"]], [["O"], ["O"]], {}, r"y_pred\[1\] has 1 tag"),
        (["O", "O"], ["O", "O"], {}, "flat list"),
        ([0, 1], [0, 1], {}, "one list of tags per sentence"),
        ([[0, 1]], [[0, 1]], {}, "id2label"),
        ([["B-A"]], [["S-A"]], {"mode": "strict", "scheme": "IOB2"}, "'S-A' is not a tag of IOB2"),
        ([["B-USE"]], [["B-SKU"]], {"suffix": True}, "such as PER-B"),
        ([["O"]], [["O"]], {"mode": "Strict"}, "mode cannot be"),
        ([["O"]], [["O"]], {"average": "samples"}, "average cannot be"),
        ([["O"]], [["O"]], {"sample_weight": [1]}, "no effect"),
    ],
)
def test_bad_input_is_refused(gold, pred, options, message):
    with pytest.raises(InputError, match=message):
        ours.f1_score(gold, pred, **options)


def test_only_the_default_zero_division_warns():
    with pytest.warns(UserWarning, match="Precision is ill-defined") as caught:
        ours.precision_score([["B-A"]], [["O"]])
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        assert ours.precision_score([["B-A"]], [["O"]], zero_division=1) == 1
