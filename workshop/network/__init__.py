"""A sandboxed command's only ways out: a filtering proxy, and ports that are carried across."""
