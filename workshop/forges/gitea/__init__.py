"""Gitea, and Forgejo, whose API began as Gitea's."""
