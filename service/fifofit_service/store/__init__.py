"""Where jobs are kept: rows in a database, and files in a folder or a bucket."""
