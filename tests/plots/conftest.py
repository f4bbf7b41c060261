import matplotlib
import pytest

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    from matplotlib import pyplot

    pyplot.close("all")
    yield
    pyplot.close("all")
