"""The examiner: a second coder, whose objections count only as tests that fail."""
