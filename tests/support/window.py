from PySide6.QtWidgets import QDialogButtonBox


def agree(dialog):
    dialog.findChild(QDialogButtonBox).accepted.emit()
