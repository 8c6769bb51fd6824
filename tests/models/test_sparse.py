import numpy as np
import torch
from scipy.sparse import csr_array, random_array

from tagboard.models.sparse import SparseMatrix, gather, keep_entries


def assert_same_with_gradients(ours, theirs, x):
    weights = torch.randn_like(theirs)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each, x, weights)[0] for each in (ours, theirs)))


def test_the_product_equals_the_dense_one():
    matrix = random_array((9, 5), density=0.2, format="csr", dtype=np.float32, rng=0)
    x = torch.randn(5, 3, requires_grad=True)
    assert_same_with_gradients(SparseMatrix(matrix) @ x, torch.tensor(matrix.toarray()) @ x, x)


def test_gather_sums_the_gradients_of_a_repeated_row():
    x, rows = torch.randn(5, 3, requires_grad=True), np.array([4, 0, 4, 2])
    assert_same_with_gradients(gather(x, rows), x[rows], x)


def test_keeping_entries_leaves_them_in_their_rows():
    matrix = csr_array(np.array([[1, 2, 0], [0, 0, 0], [3, 0, 0], [0, 4, 5]]))
    kept = keep_entries(matrix, np.array([False, True, False, True, False]))
    assert kept.toarray().tolist() == [[0, 2, 0], [0, 0, 0], [0, 0, 0], [0, 4, 0]]
