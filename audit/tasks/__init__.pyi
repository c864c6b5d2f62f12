from .registry import plannable_tasks as plannable_tasks
