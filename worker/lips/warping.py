"""Finding how much higher a voice's resonances lie than those that the speech model was trained on.

A child or a cartoon is recognized badly until that is undone. This is vocal tract length normalization.
"""

import struct
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from .cepstra import ORDERS, cepstra_of, louder_half, power_spectra

_WARPS = (0.87, 0.93, 1.0, 1.07, 1.15, 1.23, 1.32, 1.42, 1.55)
_WARP_COST = (
    2.0  # log likelihood a window, for each unit of a warp's logarithm, so that doubt changes nothing
)
_FEW_WINDOWS = 15  # with only so many, that cost is doubled
_LIFTER = 1 + 11 * np.sin(np.arange(ORDERS) * np.pi / 22)  # the model's scale for each order
_LEAST_VARIANCE = 0.5  # a Gaussian with less was never trained


class WarpFinder:
    """Tries each warp on an utterance, and takes the one whose vowels the model's Gaussians fit best."""

    def __init__(self, acoustic_model: Path) -> None:
        means = _read_gaussians(acoustic_model / "means")
        variances = _read_gaussians(acoustic_model / "variances")
        trained = variances.min(1) > _LEAST_VARIANCE
        means = means[trained]
        variances = variances[trained]
        # A Gaussian's log likelihood is linear in a cepstrum and its square.
        self._weights = np.hstack([-0.5 / variances, means / variances]).T
        self._offsets = -0.5 * (means**2 / variances + np.log(variances)).sum(1)

    def warp_of(self, samples: Array) -> float:
        """Return the factor by which the frequencies of an utterance are too high."""
        spectra = power_spectra(samples)[::2]
        loud = louder_half(cepstra_of(spectra))
        cost = _WARP_COST * (1 + _FEW_WINDOWS / loud.sum())
        return max(
            _WARPS, key=lambda warp: self._fit(cepstra_of(spectra, warp)[loud]) - cost * abs(np.log(warp))
        )

    def _fit(self, cepstra: Array) -> float:
        """Return the mean log likelihood of cepstra, each by the Gaussian that suits it best."""
        scaled = (cepstra * _LIFTER).astype(np.float32)
        likelihoods = np.hstack([scaled**2, scaled]) @ self._weights + self._offsets
        return float(likelihoods.max(1).mean())


def _read_gaussians(path: Path) -> Array:
    """Return the (Gaussians, ORDERS) means or variances in the model's file, without those of the deltas."""
    _, _, data = path.read_bytes().partition(b"endhdr\n")
    _, codebooks, streams, densities = struct.unpack_from("<4i", data)
    header = 4 * (5 + streams)  # those four numbers, each stream's length and the count of values
    values = np.frombuffer(data, "<f4", codebooks * streams * densities * ORDERS, header)
    return values.reshape(codebooks, streams, densities, ORDERS)[:, 0].reshape(-1, ORDERS)
