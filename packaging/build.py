"""Build the desktop bundle for this system into dist/. It leaves torch out.

python packaging/build.py
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build" / "bundle"
ICON = ROOT / "resources" / "icons" / "emotion-audit.svg"
PYTHON = WORK / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"

DRAW_ICON = """
import sys
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
reader = QImageReader(sys.argv[1])
reader.setScaledSize(QSize(512, 512))
sys.exit(not reader.read().save(sys.argv[2]))
"""


def call(*command: str | Path) -> None:
    subprocess.run(command, cwd=WORK, check=True)


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    call(sys.executable, "-m", "venv", "venv")
    call(PYTHON, "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt", ROOT, "pyinstaller")
    call(PYTHON, "-c", DRAW_ICON, ICON, "emotion-audit.png")
    options = ("--noconfirm", "--log-level", "WARN", "--distpath", str(ROOT / "dist"))
    call(PYTHON, "-m", "PyInstaller", *options, HERE / "emotion-audit.spec")
    extras = [ROOT / "LICENSE"]
    if sys.platform == "linux":
        extras += [ICON, *(HERE / "linux").iterdir()]
    for path in extras:
        shutil.copy(path, ROOT / "dist" / "emotion-audit")
    print(f"Built {ROOT / 'dist' / 'emotion-audit'}")


if __name__ == "__main__":
    main()
