"""What a table holds. Each layout proposes whole readings, and the best is proved or asked about.

`weights` scores them, `proofs` says when the best needs no question, and `choices` words it.
"""
