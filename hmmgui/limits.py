"""The largest inputs that are accepted. docs/limits.md explains them."""

from hmmgui.errors import InputError
from hmmgui.i18n import N_, _


class Limit:
    def __init__(self, most: int, counted: str) -> None:
        self.most = most
        self.counted = counted

    def check(self, count: int) -> None:
        if count > self.most:
            raise InputError(
                _("Too many {things}: {count:,}, and the limit is {most:,}.").format(
                    things=_(self.counted), count=count, most=self.most
                )
            )


STATES = Limit(2_000, N_("states"))
SYMBOLS = Limit(500_000, N_("symbols"))
VARIABLES = Limit(500, N_("variables"))
CLASSES = Limit(1_000, N_("classes"))
COMPONENTS = Limit(100, N_("components in a mixture"))
OBSERVATIONS = Limit(50_000_000, N_("observations"))
SEQUENCES = Limit(1_000_000, N_("sequences"))
EMISSION_CELLS = Limit(100_000_000, N_("emission probabilities (states × symbols)"))
COVARIANCE_CELLS = Limit(5_000_000, N_("covariances (states × components × variables²)"))
TRELLIS_CELLS = Limit(200_000_000, N_("trellis cells (states × observations)"))
ALIGNMENT_COLUMNS = Limit(10_000, N_("columns in the alignment"))
MATCH_COLUMNS = Limit((STATES.most - 1) // 3, N_("match columns"))
ALIGNMENT_CELLS = Limit(10_000_000, N_("letters and gaps in the alignment"))
PARTICLES = Limit(100_000, N_("particles"))
PARTICLE_STEPS = Limit(25_000_000, N_("particle moves (particles × observations)"))
SCENARIO_ENTRIES = Limit(50_000_000, N_("numbers and names in one scenario file"))
WEB_PAGE = Limit(50_000_000, N_("characters of pictures and text in one web page"))
FILE_BYTES = Limit(1_000_000_000, N_("bytes in the file"))
