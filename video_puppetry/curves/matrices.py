"""Operations on many transform matrices at once, where NumPy's general ones are too slow."""

import numpy as np

from ...common.arrays import Array


def inverted(matrices: Array) -> Array:
    """Return the inverses of (..., 4, 4) affine matrices. One that is scaled to nothing gives zeros."""
    x, y, z, shifts = np.moveaxis(matrices[..., :3, :], -1, 0)
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], -2)
    determinants = (x * rows[..., 0, :]).sum(-1)[..., None, None]
    result = np.zeros(matrices.shape)
    np.divide(rows, determinants, out=result[..., :3, :3], where=np.abs(determinants) > 1e-30)
    result[..., :3, 3] = -(result[..., :3, :3] * shifts[..., None, :]).sum(-1)
    result[..., 3, 3] = 1
    return result
