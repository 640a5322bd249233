"""Copy number of which only the total is known."""

import sys

UNKNOWN_MINOR = sys.float_info.min
"""The minor copy number beside a major that is really the total, so that a mutation may be on every copy.

It adds nothing to the total and rounds to 0. But it is not 0, which would say that an allele has been lost.
"""
