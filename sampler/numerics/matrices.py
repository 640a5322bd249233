"""Small symmetric matrices, in place. Kernels cannot allocate, so they cannot call LAPACK through numpy."""

import math

import numpy as np

from sampler.numerics.compiled import kernel


@kernel
def cholesky(matrix: np.ndarray, least_pivot: float) -> float:
    """Overwrite the lower triangle with L, where L L' is the matrix. Returns the log determinant.

    No pivot is allowed under `least_pivot`, which rounding could otherwise cause.
    """
    log_determinant = 0.0
    for row in range(len(matrix)):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= matrix[row, k] * matrix[column, k]
            if column < row:
                matrix[row, column] = rest / matrix[column, column]
            else:
                matrix[row, row] = math.sqrt(max(rest, least_pivot))
                log_determinant += 2 * math.log(matrix[row, row])
    return log_determinant


@kernel
def solve_lower(lower: np.ndarray, vector: np.ndarray) -> float:
    """Overwrite the vector v with L^-1 v. Returns its squared length, which is v' (L L')^-1 v."""
    squares = 0.0
    for row in range(len(lower)):
        rest = vector[row]
        for k in range(row):
            rest -= lower[row, k] * vector[k]
        vector[row] = rest / lower[row, row]
        squares += vector[row] ** 2
    return squares


@kernel
def solve(lower: np.ndarray, vector: np.ndarray) -> None:
    """Overwrite the vector v with (L L')^-1 v."""
    solve_lower(lower, vector)
    for row in range(len(lower) - 1, -1, -1):
        for k in range(row + 1, len(lower)):
            vector[row] -= lower[k, row] * vector[k]
        vector[row] /= lower[row, row]
