"""What every layer needs: the error type, array types, files and progress."""
