from .estimate import Estimate as Estimate
from .progress import STOPPED as STOPPED
from .progress import RunOptions as RunOptions
