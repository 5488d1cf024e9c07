"""Makes patches for a Python program from its source and the facts of its trace.

It runs in the program's own interpreter, from Python 3.8 on, and needs only the standard library. It parses the user's
files, and never imports or changes them.
"""
