"""The model's calibrated labels as a file."""

from collections.abc import Callable
from pathlib import Path

from audit.errors import AuditError
from audit.i18n import tr
from audit.report.backups import keeping_foreign
from audit.report.spreadsheets import write_csv
from audit.results.measurements import Measurements
from audit.studies.corpora.analysis.analysis import CorpusAnalysis
from audit.studies.corpora.analysis.calibration import TEXTS_TO_CALIBRATE
from audit.studies.corpora.tables import CALIBRATED


def write_calibrated(measured: Measurements, path: Path, notify: Callable[[str], None]) -> Path:
    data = measured.analysed(CorpusAnalysis)
    if path.suffix.lower() != ".csv":
        raise AuditError(tr("{path} would be a CSV file; end its name in .csv.", path=path))
    if not data.corpora:
        raise AuditError(
            tr(
                "{path} asked about no corpus; choose an audit that did.",
                path=measured.contents.path,
            )
        )
    if not any(rating.calibrations for rating in data.ratings):
        raise AuditError(
            tr(
                "Calibration needs valid answers on {texts} texts; run the audit on more.",
                texts=TEXTS_TO_CALIBRATE,
            )
        )
    with keeping_foreign(path, notify):
        write_csv(CALIBRATED.rows(measured), path)
    return path
