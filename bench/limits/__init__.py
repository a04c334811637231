"""Tries each limit within it and past it, under a cap on memory and CPU time."""
