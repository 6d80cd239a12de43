"""Alias and memory analyses of a program."""
