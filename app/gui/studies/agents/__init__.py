"""Agents in the window: logs, skills, routers and replays."""
