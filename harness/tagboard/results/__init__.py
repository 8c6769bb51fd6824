"""What identifies a result; reading, writing, merging and validating factsheets."""
