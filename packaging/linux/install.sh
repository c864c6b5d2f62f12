#!/bin/sh
# Adds this folder's app to the current user's menu, and makes it open .audit files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}

install -Dm644 "$here/emotion-audit.svg" "$data/icons/hicolor/scalable/apps/emotion-audit.svg"
install -Dm644 "$here/emotion-audit.xml" "$data/mime/packages/emotion-audit.xml"
mkdir -p "$data/applications"
{
    grep -v '^Exec=' "$here/emotion-audit.desktop"
    printf 'Exec="%s/emotion-audit" %%f\n' "$here"
} >"$data/applications/emotion-audit.desktop"

if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "Emotion Audit is in your menu. Keep this folder where it is."
