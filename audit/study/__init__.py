"""What is asked: plans, instruments, personas, wording and the prompts made from them."""
