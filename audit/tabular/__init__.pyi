from .limits import MOST_BYTES as MOST_BYTES
from .limits import Overrides as Overrides
from .workbooks import sheets_in as sheets_in
