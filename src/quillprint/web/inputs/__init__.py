"""The texts that the user gives the app, from upload to corrected corpus."""
