"""What a submitter and the workflows do with an entry: skeleton, checks, pull requests."""
