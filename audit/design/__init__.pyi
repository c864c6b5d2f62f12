from .design import Design as Design
from .sections import LEAST_RANDOM as LEAST_RANDOM
from .sections import ROUTERS as ROUTERS
from .sections import CorpusOptions as CorpusOptions
from .sections import Steering as Steering
