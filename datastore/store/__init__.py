"""What is kept on disk: runs, their results and their data sets."""
