from .progress import STOPPED as STOPPED
