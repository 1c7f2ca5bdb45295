"""Sizes many designs into one folder of results, which a later run can take up again."""
