"""What the recursions' kernels are given."""

from typing import TypeAlias

from hmmgui.core.arrays import Floats, Indices, Mask

NEVER = -1
# δ is kept near 0, where floats are finest: its differences decide the path.
RECENTRE_BELOW = -256.0
# What a Trellis holds.
NOTHING, ALPHA, PREDICTED = range(3)

# first, last, s, bounds: steps first … last of the sequences that `bounds` divides, entered in sequence s.
Chunk: TypeAlias = tuple[int, int, int, Indices]
EvidenceArrays: TypeAlias = tuple[Indices, Floats, Floats, Floats]
TrellisArrays: TypeAlias = tuple[int, int, Floats, Mask, Floats]
