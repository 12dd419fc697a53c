"""Sandboxed Lua: plain data in, plain data out."""
