"""Speed and memory. Run one with: .venv/bin/python -m tests.benchmarks.NAME"""
