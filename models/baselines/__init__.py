"""The papers' rules and learners, which firesift's models are compared with."""
