"""Custom pages. The module named after a job has its ``PAGE``; other jobs get a default page."""
