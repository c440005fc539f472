"""The merger's jobs: moving the target, and finding what git holds."""
