"""Infrastructure that knows no job: errors, options, results, files, parallelism and progress."""
