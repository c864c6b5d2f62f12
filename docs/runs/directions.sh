#!/bin/sh
# Emotion directions in SmolLM3-3B, checked on GoEmotions. Give the path of GoEmotions' test.tsv.
set -e
emotion-audit corpus import "$1" --name goemotions-test
emotion-audit probes build --model HuggingFaceTB/SmolLM3-3B --name smollm3
emotion-audit probes check smollm3 --corpus goemotions-test --texts 800
