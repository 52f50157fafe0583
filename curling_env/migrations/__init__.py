"""What earlier releases stored, turned into today's form as it is read. One module a format.

A migration takes plain data and returns plain data. No other package knows of an older form.
"""
