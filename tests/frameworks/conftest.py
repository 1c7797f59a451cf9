import pytest


@pytest.fixture(scope="session")
def one_torch_thread():
    """Networks this small are quickest on one thread, and tests run side by side."""
    import torch

    torch.set_num_threads(1)
