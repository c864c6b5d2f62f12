from .limits import MOST_BYTES as MOST_BYTES
from .limits import Overrides as Overrides
from .reading import read_table as read_table
from .tables import DataTable as DataTable
from .workbooks import sheets_in as sheets_in
